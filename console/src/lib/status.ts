import { createContext } from 'react';
import type { GatewayStatus } from '../../../src/client/index.ts';
import type { Query } from './query.ts';

/** The gateway's status, which the shell polls for every page. */
export const StatusContext = createContext<Query<GatewayStatus>>({});

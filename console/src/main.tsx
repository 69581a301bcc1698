import { useStore } from './lib/store.ts';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/parts.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { createQueryClient } from './lib/query.ts';
import { session, watchSignIns } from './lib/session.ts';
import { applyTheme, theme } from './lib/theme.ts';
import { catchReturningLogin } from './servers/login.tsx';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';

function App() {
  const current = useStore(session);
  return (
    <Cache key={current.state === 'open' ? current.token : undefined}>
      {current.state === 'open' && <Shell />}
      {current.state === 'closed' && <SignIn reason={current.reason} />}
    </Cache>
  );
}

/** Each session has a cache of its own, so nothing that one person loaded is shown to the next. */
function Cache({ children }: { children: ReactNode }) {
  const [client] = useState(createQueryClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}

applyTheme(theme.get());
catchReturningLogin();
watchSignIns();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);

// Where an administrator's settings for each CLI are. They outrank the user's.
import { systemOf } from '../../system/system.ts';

const { machineSettings } = systemOf();

export const CLAUDE_MACHINE_FOLDER = machineSettings({ linux: 'claude-code', macos: 'ClaudeCode' });
export const GEMINI_MACHINE_FOLDER = machineSettings({ linux: 'gemini-cli', macos: 'GeminiCli' });

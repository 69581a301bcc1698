import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/parts.css';
import { useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { session, watchSignIns } from './lib/session.ts';
import { applyTheme, theme } from './lib/theme.ts';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';

function App() {
  const current = useSyncExternalStore(session.subscribe, session.get);
  if (current.state === 'open') return <Shell key={current.token} />;
  return current.state === 'closed' && <SignIn reason={current.reason} />;
}

applyTheme(theme.get());
watchSignIns();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);

import { useAction } from './lib/query.ts';
import { useTitle } from './lib/route.ts';
import { signIn } from './lib/session.ts';
import logo from './logo.svg';
import { Button, Field } from './ui/controls.tsx';
import { Problem } from './ui/states.tsx';

export function SignIn({ reason }: { reason?: string }) {
  const action = useAction();
  useTitle('Sign in');
  return (
    <main className="sign-in">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          const link = String(new FormData(event.currentTarget).get('link')).trim();
          void action.run(() => signIn(link));
        }}
      >
        <img src={logo} alt="" width={36} height={36} />
        <h1>Sign in to Garyx</h1>
        <p className="muted">
          Run <code>garyx console</code> and open the link that it prints, or paste it here.
        </p>
        <Problem message={action.error ?? reason} />
        <Field label="Sign-in link">
          <input name="link" type="password" autoComplete="off" required />
        </Field>
        <Button type="submit" kind="primary" aria-busy={action.isBusy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}

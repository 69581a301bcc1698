import { useMutation } from '@tanstack/react-query';
import { mutateUnlessPending } from './lib/query.ts';
import { signIn } from './lib/session.ts';
import { useTitle } from './lib/title.ts';
import logo from './logo.svg';
import { Button, Field } from './ui/controls.tsx';
import { Problem } from './ui/states.tsx';

export function SignIn({ reason }: { reason?: string }) {
  const signingIn = useMutation({ mutationFn: signIn });
  useTitle('Sign in');
  return (
    <main className="sign-in">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          const link = String(new FormData(event.currentTarget).get('link')).trim();
          mutateUnlessPending(signingIn, link);
        }}
      >
        <img src={logo} alt="" width={36} height={36} />
        <h1>Sign in to Garyx</h1>
        <p className="muted">
          Run <code>garyx console</code> and open the link that it prints, or paste it here.
        </p>
        <Problem message={signingIn.error?.message ?? reason} />
        <Field label="Sign-in link">
          <input name="link" type="password" autoComplete="off" required />
        </Field>
        <Button type="submit" kind="primary" aria-busy={signingIn.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}

import { Page } from '../ui/page.tsx';
import { Automations } from './automations.tsx';
import { Followups } from './followups.tsx';

export function Schedule() {
  return (
    <Page title="Schedule" summary="What will wake an agent later, even across restarts.">
      <Automations />
      <Followups />
    </Page>
  );
}

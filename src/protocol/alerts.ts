/** What `gateway.notify` can be told of. A new kind is a name here, and a call of `Alerts.raise`. */
export const ALERT_KINDS = [
  'failed',
  'crashed',
  'parked',
  'handed_over',
  'budget',
  'login',
  'approval',
  'reply',
  'recovered',
  'tools_changed',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

// A browser may refuse storage, or have filled it. Then things last only as long as the page.
type Area = 'localStorage' | 'sessionStorage';

export function recall(area: Area, name: string): string | undefined {
  return attempt(() => window[area].getItem(`garyx.${name}`) ?? undefined);
}

/** An empty value forgets it. */
export function remember(area: Area, name: string, value: string | undefined): void {
  const key = `garyx.${name}`;
  attempt(() => (value ? window[area].setItem(key, value) : window[area].removeItem(key)));
}

export function forgetAll(area: Area, prefix: string): void {
  attempt(() => {
    const keys = Object.keys(window[area]).filter((key) => key.startsWith(`garyx.${prefix}`));
    for (const key of keys) window[area].removeItem(key);
  });
}

function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

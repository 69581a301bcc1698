// A browser may refuse storage, or have filled it. Then things last only as long as the page.
type Area = 'localStorage' | 'sessionStorage';

export function recall(area: Area, name: string): string | undefined {
  try {
    return window[area].getItem(`garyx.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** An empty value forgets it. */
export function remember(area: Area, name: string, value: string | undefined): void {
  try {
    if (value) window[area].setItem(`garyx.${name}`, value);
    else window[area].removeItem(`garyx.${name}`);
  } catch {
    // See above.
  }
}

export function forgetAll(area: Area, prefix: string): void {
  try {
    const keys = Object.keys(window[area]).filter((key) => key.startsWith(`garyx.${prefix}`));
    for (const key of keys) window[area].removeItem(key);
  } catch {
    // See above.
  }
}

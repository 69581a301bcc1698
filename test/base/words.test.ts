import { expect, test } from 'vitest';
import { placesOf, termsOf } from '../../src/base/words.ts';

test('quotes hold words together, and an apostrophe is no quote', () => {
  expect(termsOf(`"New York" it's ‘Café’ 5"`)).toEqual(['new york', "it's", 'cafe', '5"']);
});

test.each(['NFC', 'NFD'])('a word is found as it was written, in %s', (form) => {
  const words = ['Zürich', 'café', 'c++', 'İzmir'].map((word) => word.normalize(form));
  const text = `😀 ${words.join(` ${'é'.normalize(form).repeat(9)} `)}`;
  const places = [...placesOf(text, termsOf('zurich CAFE c++ izmir'))];
  expect(places.map((place) => text.slice(...place))).toEqual(words);
});

import { expect, test } from 'vitest';
import { plain, verbatim } from './markdown.ts';

test('markup, links, table cells and control characters stay text', () => {
  expect(plain('</script>|[a](http://b) www.c *d*\n\x1b[31m')).toBe(
    String.raw`\</script\>\|\[a\](http\://b) www\.c \*d\*\\u000a\\u001b\[31m`,
  );
});

test('no line can end its fence', () => {
  expect(verbatim(['````', '\n# title'])).toBe('`````\n````\n\\u000a# title\n`````');
});

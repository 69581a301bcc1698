// A file is fetched with the session's token, and never gets an address that a browser would run.
// A picture is only decoded into pixels, and a download is typed as plain bytes.
import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { formatBytes } from '../../../../src/base/bytes.ts';
import { revealHidden } from '../../../../src/base/text.ts';
import type { ReplyFile } from '../../../../src/client/index.ts';
import { mutateUnlessPending } from '../../lib/query.ts';
import { gateway } from '../../lib/session.ts';
import { Button } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Problem } from '../../ui/states.tsx';
import './file.css';

/** An SVG is a document that can hold scripts, so it is only offered for download. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;
/** Twice the height that is shown, for a dense screen. A browser shrinks a canvas coarsely. */
const SMALL_HEIGHT_PX = 480;
const MAX_SIDE_PX = 2400;
/** Rows come and go as the list scrolls, and should not fetch their pictures each time. */
const KEEP_MS = 60_000;

interface Props {
  threadId: string;
  id: string;
  file: Pick<ReplyFile, 'name' | 'media_type' | 'bytes'> & { caption?: string };
}

export function SharedFile({ threadId, id, file }: Props) {
  const { name, media_type, bytes, caption } = file;
  const download = async () =>
    new Blob([await gateway().threads.download(threadId, id)], {
      type: 'application/octet-stream',
    });
  const saving = useMutation({ mutationFn: async () => save(await download(), name) });
  return (
    <figure className="file">
      {PICTURE.test(media_type) && <Picture id={id} label={caption || name} download={download} />}
      <figcaption className="actions">
        <Button
          className="chip"
          aria-busy={saving.isPending}
          onClick={() => mutateUnlessPending(saving)}
        >
          <Icon name="download" />
          <span className="hidden">Download</span>{' '}
          <span className="clip">{revealHidden(name)}</span>{' '}
          <span className="muted">{formatBytes(bytes)}</span>
        </Button>
        {caption && <span className="muted small">{caption}</span>}
      </figcaption>
      <Problem message={saving.error?.message} />
    </figure>
  );
}

function Picture({
  id,
  label,
  download,
}: {
  id: string;
  label: string;
  download(): Promise<Blob>;
}) {
  const [isEnlarged, setEnlarged] = useState(false);
  const { data: bitmap, error } = useQuery({
    queryKey: ['picture', id],
    queryFn: async () => createImageBitmap(await download()),
    staleTime: 'static',
    refetchInterval: false,
    gcTime: KEEP_MS,
  });
  if (error) return <p className="muted small">The picture cannot be shown. {error.message}</p>;
  return (
    <button
      type="button"
      className="picture"
      aria-label={label}
      aria-expanded={isEnlarged}
      onClick={() => setEnlarged(!isEnlarged)}
    >
      {bitmap && <Pixels bitmap={bitmap} maxHeight={isEnlarged ? MAX_SIDE_PX : SMALL_HEIGHT_PX} />}
    </button>
  );
}

function Pixels({ bitmap, maxHeight }: { bitmap: ImageBitmap; maxHeight: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const scale = Math.min(1, MAX_SIDE_PX / bitmap.width, maxHeight / bitmap.height);
  const width = Math.ceil(bitmap.width * scale);
  const height = Math.ceil(bitmap.height * scale);
  useEffect(() => {
    const context = canvas.current?.getContext('2d');
    if (!context) return;
    context.imageSmoothingQuality = 'high';
    context.drawImage(bitmap, 0, 0, width, height);
  }, [bitmap, width, height]);
  return <canvas ref={canvas} width={width} height={height} />;
}

function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

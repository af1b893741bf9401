// Numbers and names as the reader sees them.

export const FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif";

const formats: Intl.NumberFormat[] = [];

export function number(value: number | null | undefined, digits = 3): string {
  if (value === null || value === undefined || Number.isNaN(value)) return "–";
  formats[digits] ??= new Intl.NumberFormat("en-US", { maximumFractionDigits: digits });
  return formats[digits].format(value).replace(/^-0$/, "0").replace("-", "−");
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}

export function percent(share: number): string {
  return Number.isFinite(share) ? `${number(100 * share, 1)}%` : "–";
}

/** As in "Putative nucleosome", from a key such as putative_nucleosome. */
export function inWords(key: string): string {
  return key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
}

/** Puts barcode2 before barcode10. */
export const inOrder = new Intl.Collator("en", { numeric: true }).compare;

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
ruler.font = `12px ${FONT}`;

export function textWidth(text: string): number {
  return ruler.measureText(text).width;
}

/** Breaks at spaces where it can, and else within a word. */
export function wrapped(text: string, width: number): string[] {
  const pieces = text
    .split(/(?<= )/)
    .flatMap((word) => (textWidth(word) > width ? [...word] : word));
  const lines = [""];
  for (const piece of pieces) {
    const last = lines.length - 1;
    if (lines[last] && textWidth(lines[last] + piece.trimEnd()) > width) lines.push(piece);
    else lines[last] += piece;
  }
  return lines.map((line) => line.trimEnd());
}

/** Cuts the middle out of long names, but keeps whole any two that would then look alike. */
export function shortened(names: string[], most: number): string[] {
  const head = Math.floor(most / 3);
  const cut = names.map((name) => {
    const letters = [...name];
    if (letters.length <= most) return name;
    return [...letters.slice(0, head), "…", ...letters.slice(head + 1 - most)].join("");
  });
  const counts = new Map<string, number>();
  for (const name of cut) counts.set(name, (counts.get(name) ?? 0) + 1);
  return cut.map((name, i) => (counts.get(name) === 1 ? name : names[i]));
}

let isMoving = false;

/** Focuses the first of these that is on the page, once what the user just did has been drawn. */
export function moveFocus(...selectors: string[]): void {
  isMoving = true;
  setTimeout(() => {
    isMoving = false;
    const target = selectors.map((selector) => document.querySelector<HTMLElement>(selector)).find(Boolean);
    target?.focus();
    if (target instanceof HTMLInputElement) target.select();
  });
}

/** Keeps a menu or a dialog that closes from taking the focus back to its button. */
export function yieldFocus(event: Event): void {
  if (isMoving) event.preventDefault();
}

<script lang="ts">
  import type { Tone } from "./tone";

  const { path, size = 16, label, tone }: { path: string; size?: number; label?: string; tone?: Tone } = $props();
</script>

<svg viewBox="0 0 16 16" width={size} height={size} role="img" aria-label={label} aria-hidden={!label} data-tone={tone}>
  <path d={path} stroke-width={size > 20 ? 1 : 1.4} />
</svg>

<style>
  svg {
    flex: none;
    fill: none;
    stroke: var(--icon, currentColor);
    stroke-linecap: round;
    stroke-linejoin: round;
  }

  [data-tone] {
    stroke: var(--tone);
  }
</style>

<script lang="ts">
  import type { Tone } from "./tone";

  const { label, tone }: { label: string; tone: Tone } = $props();
</script>

<span data-tone={tone}>{label}</span>

<style>
  span {
    flex: none;
    padding: 1px 8px;
    border-radius: 9px;
    background: var(--tone-fill);
    color: var(--tone);
    font-size: var(--size-small);
    font-weight: 500;
    line-height: 16px;
    white-space: nowrap;
  }
</style>

<script lang="ts">
  import type { Snippet } from "svelte";

  import Icon from "../../shared/Icon.svelte";
  import { info, warning } from "../../shared/icons";
  import type { Tone } from "../../shared/tone";

  interface Props {
    tone: Tone;
    title: string;
    text?: string;
    /** The text has columns to keep, as an error that points at its place does. */
    code?: boolean;
    testid?: string;
    /** Buttons. */
    children?: Snippet;
  }

  const { tone, title, text, code = false, testid, children }: Props = $props();
</script>

<div class="notice across" role={tone === "bad" ? "alert" : "status"} data-tone={tone} data-testid={testid}>
  <span class="icon"><Icon path={tone === "bad" || tone === "warn" ? warning : info} /></span>
  <div class="grow">
    <strong>{title}</strong>
    {#if text}<p class={["verbatim", { code }]}>{text}</p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .notice {
    flex: none;
    gap: 9px;
    padding: 9px 12px;
    border-radius: var(--radius-card);
    background: var(--tone-fill);
  }
  .icon {
    align-self: start;
    height: 17px;
    padding-top: 1px;
    color: var(--tone);
  }
  p {
    max-height: 130px;
    overflow-y: auto;
    font-size: var(--size-detail);
    white-space: pre-wrap;
  }
  .code {
    margin-top: 3px;
    font: var(--size-small) / 1.5 var(--font-code);
  }
</style>

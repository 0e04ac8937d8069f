<script lang="ts">
  import CopyButton from "./CopyButton.svelte";

  const { text }: { text: string } = $props();
</script>

<div class="line across">
  <code class="verbatim grow">{text}</code>
  <CopyButton {text} label="Copy this line" testid="copy-line" />
</div>

<style>
  .line {
    padding: 2px 2px 2px 10px;
    border-radius: var(--radius-control);
    background: var(--fill);
  }
  code {
    padding: 4px 0;
    font-size: 11.5px;
  }
</style>

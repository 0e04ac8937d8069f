<script lang="ts">
  import type { Snippet } from "svelte";

  import Icon from "../../shared/Icon.svelte";

  const { icon, title, text, children }: { icon: string; title: string; text: string; children?: Snippet } = $props();
</script>

<div class="empty down" data-testid="empty">
  <Icon path={icon} size={36} tone="plain" />
  <h2>{title}</h2>
  <p class="soft">{text}</p>
  {@render children?.()}
</div>

<style>
  .empty {
    flex: 1;
    align-items: center;
    justify-content: center;
    padding: 20px 20px 32px;
    text-align: center;
  }
  h2 {
    margin-top: 10px;
    font-size: var(--size-title);
  }
  p {
    max-width: 360px;
    text-wrap: balance;
    margin: 3px 0 14px;
  }
</style>

<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { allowed, close, warning } from "../../shared/icons";
  import { feedback } from "../feedback.svelte";
</script>

{#if feedback.message}
  {const { text, failed } = $derived(feedback.message)}
  <div class="toast across" role={failed ? "alert" : "status"} data-testid={failed ? "action-error" : "action-done"}>
    <Icon path={failed ? warning : allowed} tone={failed ? "bad" : "good"} />
    <p class="verbatim">{text}</p>
    <Button look="quiet" aria-label="Dismiss" onclick={() => (feedback.message = null)}>
      <Icon path={close} size={13} />
    </Button>
  </div>
{/if}

<style>
  .toast {
    position: absolute;
    inset: auto 20px 18px;
    gap: 9px;
    width: fit-content;
    margin: auto;
    padding: 7px 8px 7px 12px;
    border-radius: var(--radius-card);
    background: var(--card);
    box-shadow: var(--floating-shadow);
  }
  p {
    max-height: 160px;
    overflow-y: auto;
  }
</style>

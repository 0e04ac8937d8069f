<script lang="ts">
  import type { ProofView } from "../generated";
  import Button from "../shared/Button.svelte";
  import ProofIcon from "./ProofIcon.svelte";

  const { proof, oncancel }: { proof: ProofView | null; oncancel: () => void } = $props();
</script>

<div class="waiting across" role="status" data-testid="proof">
  {#if proof}<ProofIcon {proof} size={28} />{/if}
  <strong>{proof ? `Waiting for ${proof.name}…` : "Allowing…"}</strong>
</div>
<!-- Below where either Allow was, so that the second half of a double click can't cancel. -->
<div class="last across"><Button data-testid="deny" onclick={oncancel}>Cancel</Button></div>

<style>
  .waiting {
    justify-content: center;
    height: 30px;
  }
  .last {
    justify-content: center;
    height: 26px;
  }
</style>

<script lang="ts">
  import type { ProofView } from "../generated";
  import Icon from "../shared/Icon.svelte";
  import { fingerprint, padlock } from "../shared/icons";

  const { proof, size }: { proof: ProofView; size?: number } = $props();
</script>

<span class={{ takesTouch: proof.takes_touch }} title="Asks for {proof.name}">
  <Icon path={proof.takes_touch ? fingerprint : padlock} {size} label="With {proof.name}:" />
</span>

<style>
  span {
    display: flex;
    flex: none;
  }
  .takesTouch {
    color: var(--touch);
  }
</style>

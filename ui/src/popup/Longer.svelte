<script lang="ts">
  import type { LongerLease } from "../generated";

  interface Props {
    offers: LongerLease[];
    /** With none, the lease is the rule's own. */
    chosen: LongerLease | undefined;
  }

  let { offers, chosen = $bindable() }: Props = $props();

  const lengths = $derived([...new Set(offers.map(({ hours }) => hours))]);

  function choose(hours: number | undefined, whileLocked: boolean): void {
    chosen = offers.find((offer) => offer.hours === hours && offer.while_locked === whileLocked);
  }
</script>

<div class="across small" role="group" aria-label="A longer lease">
  <span class="soft">Longer:</span>
  {#each lengths as hours (hours)}
    <button
      aria-pressed={chosen?.hours === hours}
      data-testid="hours-{hours}"
      onclick={() => choose(chosen?.hours === hours ? undefined : hours, chosen?.while_locked ?? false)}
    >
      {hours} h
    </button>
  {/each}
  <span class="grow"></span>
  <button
    aria-pressed={chosen?.while_locked ?? false}
    data-testid="while-locked"
    onclick={() => choose(chosen?.hours ?? lengths[0], !chosen?.while_locked)}
  >
    Through a screen lock
  </button>
</div>

<style>
  button {
    padding: 2px 9px;
    border-radius: var(--radius-control);
    background: var(--control);
    box-shadow: var(--control-shadow);
  }
  button[aria-pressed="true"] {
    background: var(--accent);
    color: var(--on-accent);
  }
</style>

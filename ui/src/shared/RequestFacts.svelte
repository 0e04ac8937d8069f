<script lang="ts">
  import type { Description, Fact } from "../generated";
  import Button from "./Button.svelte";
  import Facts from "./Facts.svelte";
  import Icon from "./Icon.svelte";
  import { chevronDown, chevronRight, quote, shield, warning } from "./icons";

  const { description }: { description: Description } = $props();

  let unfolded = $state(false);

  const isDetail = (fact: Fact): boolean => fact.style === "detail";
  const isMain = (fact: Fact): boolean => !isDetail(fact);
  const hasDetails = $derived(description.known.some(isDetail) || description.claimed.some(isDetail));
</script>

{#snippet parts(shows: (fact: Fact) => boolean, suffix: string)}
  {const known = $derived(description.known.filter(shows))}
  {const claimed = $derived(description.claimed.filter(shows))}
  {#if known.length > 0}
    <section class="card facts" data-testid="known{suffix}">
      <h3 class="across small"><Icon path={shield} size={13} />What Lend knows</h3>
      <Facts facts={known} />
    </section>
  {/if}
  {#if claimed.length > 0}
    <section class="claimed facts" data-testid="claimed{suffix}">
      <h3 class="across small">
        <Icon path={quote} size={13} />What the requester says <span class="unchecked">Not checked</span>
      </h3>
      <Facts facts={claimed} />
    </section>
  {/if}
{/snippet}

<div class="request">
  {#if description.warnings.length > 0}
    <ul aria-label="Warnings">
      {#each description.warnings as text}
        <li data-testid="warning"><Icon path={warning} size={14} /><span class="verbatim">{text}</span></li>
      {/each}
    </ul>
  {/if}
  {@render parts(isMain, "")}
  {#if hasDetails}
    <!-- Details open below their button, so folding them never slides Allow under the pointer. -->
    <div class="fold">
      <Button look="quiet" aria-expanded={unfolded} data-testid="details-toggle" onclick={() => (unfolded = !unfolded)}>
        <Icon path={unfolded ? chevronDown : chevronRight} size={11} />Details
      </Button>
    </div>
    {#if unfolded}{@render parts(isDetail, "-details")}{/if}
  {/if}
</div>

<style>
  .request {
    display: grid;
    gap: 8px;
  }
  ul {
    display: grid;
    gap: 4px;
    padding: 7px 11px;
    border-radius: var(--radius-card);
    background: var(--warn-fill);
    color: var(--warn);
    font-size: var(--size-detail);
    font-weight: 500;
    line-height: 16px;
  }
  li {
    display: flex;
    gap: 6px;
  }

  .claimed {
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius-card);
  }
  /* However long the requester's text is, the heading that says whose it is stays in sight. */
  .claimed h3 {
    position: sticky;
    top: 0;
    margin: -5px 0 0;
    padding: 5px 0;
    background: var(--window);
    color: var(--text-soft);
  }
  .unchecked {
    margin-left: auto;
    font-style: italic;
    font-weight: 400;
  }
  .fold {
    display: flex;
    margin: -4px 0;
  }
</style>

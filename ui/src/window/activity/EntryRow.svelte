<script lang="ts">
  import type { ActiveRow } from "../../generated";
  import Icon from "../../shared/Icon.svelte";
  import { chevronRight } from "../../shared/icons";
  import Words from "../../shared/Words.svelte";
  import { moment } from "../format";
  import Badge from "../../shared/Badge.svelte";
  import { KINDS, STATES, TAINTED } from "../words";

  const { entry, selected, onclick }: { entry: ActiveRow; selected: boolean; onclick: () => void } = $props();

  const isConnection = $derived(entry.kind === "connection");
</script>

<button
  class="row"
  aria-current={selected}
  data-testid={isConnection ? "connection" : "request"}
  data-id={entry.id}
  data-state={entry.state}
  {onclick}
>
  <Icon path={KINDS[entry.kind].icon} label={KINDS[entry.kind].label} />
  <span class="grow">
    <span class={["line one-line", isConnection ? "soft" : "summary"]}><Words text={entry.summary} /></span>
    {#if entry.caller}<span class="line one-line small soft">Says it is <bdi>{entry.caller}</bdi></span>{/if}
  </span>
  <time class="if-roomy small soft figures" datetime={entry.started}>{moment(entry.started)}</time>
  {#if entry.tainted}<Badge {...TAINTED} />{/if}
  <Badge {...STATES[entry.state]} />
  <Icon path={chevronRight} size={11} />
</button>

<style>
  button {
    outline-offset: -3px;
  }
  button:hover {
    background: var(--fill);
  }
  button[aria-current="true"] {
    background: var(--info-fill);
  }
  .line {
    display: block;
  }
  .summary {
    font-weight: 500;
  }
</style>

<script lang="ts">
  import type { HistoryFilter, Kind, Outcome } from "../../generated";
  import Icon from "../../shared/Icon.svelte";
  import { search } from "../../shared/icons";
  import Select from "../parts/Select.svelte";
  import { KINDS, OUTCOMES } from "../words";

  let { filter = $bindable(), sessions }: { filter: HistoryFilter; sessions: string[] } = $props();

  type Options<Value> = [Value | null, string][];

  function anyOr<Value>(any: string, values: Value[], label: (value: Value) => string): Options<Value> {
    return [[null, any], ...values.map((value): [Value, string] => [value, label(value)])];
  }

  const HOUR = 3600;
  const times: Options<number> = [
    [null, "Any time"],
    [HOUR, "Last hour"],
    [24 * HOUR, "Last 24 hours"],
    [7 * 24 * HOUR, "Last 7 days"],
    [30 * 24 * HOUR, "Last 30 days"],
  ];
  const recordedKinds = (Object.keys(KINDS) as Kind[]).filter((kind) => kind !== "connection");
  const kinds = anyOr("Any kind", recordedKinds, (kind) => KINDS[kind].label);
  const outcomes = anyOr("Any outcome", Object.keys(OUTCOMES) as Outcome[], (outcome) => OUTCOMES[outcome].label);
  const labels = $derived(anyOr("Any session", [...new Set(sessions)], (label) => label || "Unnamed"));

  let input: HTMLInputElement;

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === "f" && (event.metaKey || event.ctrlKey)) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  }
</script>

<svelte:window {onkeydown} />

<div class="filters" role="search">
  <span class="search across">
    <Icon path={search} size={13} />
    <input
      class="field"
      type="search"
      aria-label="Search the history"
      placeholder="Search"
      spellcheck="false"
      autocorrect="off"
      data-testid="history-search"
      bind:this={input}
      bind:value={filter.search}
    />
  </span>
  <Select label="Session" testid="filter-session" options={labels} bind:value={filter.session} />
  <Select label="Kind" testid="filter-kind" options={kinds} bind:value={filter.kind} />
  <Select label="Outcome" testid="filter-outcome" options={outcomes} bind:value={filter.outcome} />
  <Select label="Time" testid="filter-time" options={times} bind:value={filter.within_seconds} />
</div>

<style>
  .filters {
    display: grid;
    grid-template-columns: 1fr repeat(4, 118px);
    gap: 8px;
    font-size: var(--size-detail);
  }
  .search {
    --icon: var(--text-soft);
    position: relative;
  }
  .search :global(svg) {
    position: absolute;
    left: 8px;
  }
  input {
    width: 100%;
    padding-left: 26px;
  }
  @container (max-width: 640px) {
    .filters {
      grid-template-columns: 1.1fr 0.95fr 1.2fr 0.95fr;
      gap: 8px 6px;
      font-size: var(--size-small);
    }
    .search {
      grid-column: 1 / -1;
      font-size: var(--size-detail);
    }
  }
</style>

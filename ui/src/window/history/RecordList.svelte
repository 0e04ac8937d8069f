<script lang="ts">
  import type { HistoryPage, HistoryRow } from "../../generated";
  import Icon from "../../shared/Icon.svelte";
  import Words from "../../shared/Words.svelte";
  import { moment } from "../format";
  import Badge from "../../shared/Badge.svelte";
  import { KINDS, OUTCOMES, TAINTED } from "../words";
  import { type Range, ROW_HEIGHT } from "./paging";

  interface Props {
    /** `offset` is the place of its first row among all that match. */
    page: HistoryPage & { offset: number };
    inSight: Range;
    scrollTop: number;
    height: number;
    selected: HistoryRow | null;
  }

  let { page, inSight, scrollTop = $bindable(), height = $bindable(), selected = $bindable() }: Props = $props();

  let scroller: HTMLElement;

  const drawn = $derived(
    page.rows
      .map((row, index) => ({ row, place: page.offset + index }))
      .filter(({ place }) => inSight.start <= place && place < inSight.end),
  );

  $effect(() => {
    if (scrollTop === 0) scroller.scrollTop = 0;
  });

  function select(row: HistoryRow, button: HTMLElement): void {
    selected = row;
    // Safari leaves a clicked button unfocused, and the arrow keys go on from here.
    button.focus();
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const { nextElementSibling, previousElementSibling } = event.currentTarget;
    const neighbour = event.key === "ArrowDown" ? nextElementSibling : previousElementSibling;
    if (neighbour instanceof HTMLElement) neighbour.click();
  }
</script>

<div class="card list down" style:--row-height="{ROW_HEIGHT}px">
  <div class="columns heading small soft" aria-hidden="true">
    <span>Time</span><span class="session">Session</span><span>Request</span><span>Outcome</span>
  </div>
  <div
    class="scroller"
    bind:this={scroller}
    bind:clientHeight={height}
    onscroll={() => (scrollTop = scroller.scrollTop)}
  >
    <div class="sheet" role="group" aria-label="Records, newest first" style:height="{page.matching * ROW_HEIGHT}px">
      {#each drawn as { row, place } (place)}
        <button
          class={["columns", { striped: place % 2 === 1 }]}
          style:top="{place * ROW_HEIGHT}px"
          aria-current={row.id === selected?.id}
          data-testid="record"
          data-id={row.id}
          data-state={row.state}
          data-outcome={row.outcome}
          onclick={(event) => select(row, event.currentTarget)}
          {onkeydown}
        >
          <time class="soft figures one-line" datetime={row.started}>{moment(row.started)}</time>
          <span class="session one-line">{row.session}</span>
          <span class="cell across">
            <Icon path={KINDS[row.kind].icon} size={14} label={KINDS[row.kind].label} />
            <span class="one-line"><Words text={row.summary} /></span>
            {#if row.tainted}<Badge {...TAINTED} />{/if}
            {#if row.count}<span class="aside soft">× {row.count.toLocaleString()}</span>{/if}
            {#if row.exit_code}<span class="aside soft">exit {row.exit_code}</span>{/if}
            {#if row.error_status}<span class="aside soft">HTTP {row.error_status}</span>{/if}
          </span>
          <span class="cell across"><Badge {...OUTCOMES[row.outcome]} /></span>
        </button>
      {/each}
    </div>
  </div>
</div>

<style>
  .list {
    --icon: var(--text-soft);
    flex: 1 0 120px;
    min-height: 0;
    overflow: hidden;
    font-size: var(--size-detail);
  }
  .columns {
    display: grid;
    grid-template-columns: 112px 120px 1fr 76px;
    align-items: center;
    gap: 10px;
    padding: 0 12px;
  }
  .heading {
    flex: none;
    height: 26px;
    border-bottom: 1px solid var(--line);
    font-weight: 500;
  }
  .scroller {
    flex: 1 1 0;
    overflow: hidden auto;
  }
  .sheet {
    position: relative;
  }
  button {
    position: absolute;
    width: 100%;
    height: var(--row-height);
    outline-offset: -3px;
  }
  .striped {
    background: var(--stripe);
  }
  button[aria-current="true"] {
    background: var(--info-fill);
  }
  .cell {
    gap: 7px;
  }
  .aside {
    flex: none;
  }
  @container (max-width: 560px) {
    .columns {
      grid-template-columns: 104px 1fr 72px;
      gap: 6px;
    }
    .session {
      display: none;
    }
  }
</style>

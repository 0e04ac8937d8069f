<script lang="ts">
  import { secondsUntil, stopwatch } from "../shared/countdown";
  import Icon from "../shared/Icon.svelte";
  import { key } from "../shared/icons";

  const { expires, waiting }: { expires: string; waiting: number } = $props();

  const URGENT_SECONDS = 10;
  const seconds = $derived(secondsUntil(expires));
</script>

<div class="masthead across small soft figures">
  <span class="mark"><Icon path={key} size={12} /></span>
  <h1>Lend</h1>
  {#if waiting > 0}<span class="waiting" data-testid="waiting">{waiting} more waiting</span>{/if}
  <span class={{ urgent: seconds <= URGENT_SECONDS }} role="timer" data-testid="time-left">
    {stopwatch(seconds)} left
  </span>
</div>

<style>
  .masthead {
    gap: 7px;
    margin-bottom: 8px;
  }
  .mark {
    display: grid;
    place-items: center;
    width: 18px;
    height: 18px;
    border-radius: 5px;
    background: linear-gradient(#3d8bfd, #1546b8);
    color: #fff;
  }
  h1 {
    flex: 1;
    font-size: var(--size-detail);
  }
  .waiting {
    padding: 1px 8px;
    border-radius: 9px;
    background: var(--info-fill);
    color: var(--info);
    font-weight: 500;
  }
  .urgent {
    color: var(--bad);
    font-weight: 600;
  }
</style>

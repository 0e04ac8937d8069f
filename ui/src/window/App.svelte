<script lang="ts">
  import { onMount } from "svelte";

  import type { Page, Route } from "../generated";
  import Activity from "./activity/Activity.svelte";
  import { activityView, onNavigate, openingRoute } from "./api";
  import { feedback } from "./feedback.svelte";
  import History from "./history/History.svelte";
  import { Live } from "./live.svelte";
  import Toast from "./parts/Toast.svelte";
  import Policy from "./policy/Policy.svelte";
  import Settings from "./settings/Settings.svelte";
  import Sidebar from "./Sidebar.svelte";
  import Welcome from "./welcome/Welcome.svelte";

  const SHORTCUTS: Partial<Record<string, Page>> = {
    "1": "activity",
    "2": "history",
    "3": "policy",
    "4": "settings",
    ",": "settings",
  };

  const activity = new Live(["activity", "policy", "settings"], activityView);
  let route = $state.raw<Route>();

  function follow(next: Route): void {
    feedback.message = null;
    route = next;
  }

  function open(page: Page): void {
    if (page !== route?.page) follow({ page, outcome: null });
  }

  onMount(async () => {
    await onNavigate(follow);
    const first = await openingRoute();
    route ??= first;
  });

  function onkeydown(event: KeyboardEvent): void {
    const page = SHORTCUTS[event.key];
    if (page && (event.metaKey || event.ctrlKey)) {
      event.preventDefault();
      open(page);
    }
  }
</script>

<svelte:window {onkeydown} />

{#if route}
  <div class="window">
    <Sidebar current={route.page} activity={activity.value} {open} />
    <main class="down" data-testid="view" data-view={route.page}>
      {#if route.page === "activity"}
        <Activity {activity} {open} />
      {:else if route.page === "history"}
        {#key route}<History outcome={route.outcome} />{/key}
      {:else if route.page === "policy"}
        <Policy />
      {:else if route.page === "settings"}
        <Settings />
      {:else}
        <Welcome {open} />
      {/if}
      <Toast />
    </main>
  </div>
{/if}

<style>
  .window {
    display: flex;
    height: 100%;
  }
  main {
    position: relative;
    flex: 1;
  }
</style>

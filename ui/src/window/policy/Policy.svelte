<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import { refused } from "../../shared/icons";
  import { openPolicy, policyView, reloadPolicy } from "../api";
  import { announce, attempt } from "../feedback.svelte";
  import { Live } from "../live.svelte";
  import Empty from "../parts/Empty.svelte";
  import Notice from "../parts/Notice.svelte";
  import View from "../parts/View.svelte";
  import Explain from "./Explain.svelte";
  import Rules from "./Rules.svelte";

  const policy = new Live(["policy", "settings"], policyView);
  const view = $derived(policy.value);
  const subtitle = $derived(view && (view.profile ? `${view.path} · profile ${view.profile}` : view.path));

  async function reload(): Promise<void> {
    if (await attempt(reloadPolicy)) announce("The policy is reloaded.");
    policy.refresh();
  }

  async function edit(): Promise<void> {
    await attempt(openPolicy);
    policy.refresh();
  }
</script>

<View title="Policy" {subtitle} error={policy.error}>
  {#snippet actions()}
    {#if view}
      <Button data-testid="open-policy" onclick={edit}>{view.exists ? "Open in editor" : "Create policy"}</Button>
      <Button look={view.changed && !view.error ? "primary" : "ordinary"} data-testid="reload-policy" onclick={reload}>
        Reload
      </Button>
    {/if}
  {/snippet}

  {#if view}
    {#if view.error}
      <Notice
        tone="bad"
        title={view.sections.length > 0
          ? "The file has an error, so the rules below stay in force"
          : "The policy can’t be loaded"}
        text={view.error}
        code
        testid="policy-error"
      />
    {:else if view.changed}
      <Notice
        tone="warn"
        title="The file has changed"
        text="The rules below stay in force until you reload. Reloading clears leases and cancels waiting requests, but a machine keeps those whose rule is unchanged."
        testid="policy-changed"
      />
    {:else if !view.exists}
      <Notice
        tone="info"
        title="No policy file yet"
        text="Lend asks you about every command, key and topic. Create a policy to set rules for your keys and tools, and to be offered leases for commands too."
      />
    {/if}

    {#if view.sections.length === 0}
      <Empty
        icon={refused}
        title="Nothing is admitted"
        text="Lend refuses every request until you fix the file and reload."
      />
    {:else}
      <Explain />
      {#each view.sections as section}<Rules {section} />{/each}
    {/if}
  {/if}
</View>

<script lang="ts">
  import type { Page } from "../../generated";
  import Button from "../../shared/Button.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { check } from "../../shared/icons";
  import { finishWelcome, installCommand, sendTrialRequest, welcomeView } from "../api";
  import { announce, attempt } from "../feedback.svelte";
  import { Live } from "../live.svelte";
  import CopyLine from "../parts/CopyLine.svelte";
  import View from "../parts/View.svelte";

  const { open }: { open: (page: Page) => void } = $props();

  const welcome = new Live(["activity", "history", "policy", "settings"], welcomeView);
  const steps = $derived(welcome.value?.steps ?? []);
  const next = $derived(steps.find((step) => !step.done));

  let trying = $state(false);

  async function install(): Promise<void> {
    await attempt(installCommand);
    welcome.refresh();
  }

  async function sendTrial(): Promise<void> {
    trying = true;
    await attempt(async () => announce(await sendTrialRequest()));
    trying = false;
  }

  async function finish(): Promise<void> {
    if (await attempt(finishWelcome)) open("activity");
  }
</script>

<View title="Get started" error={welcome.error}>
  {#snippet actions()}
    <Button look={steps.at(-1)?.done ? "primary" : "ordinary"} data-testid="finish-welcome" onclick={finish}>
      Done
    </Button>
  {/snippet}

  <div class="introduction">
    <h2>Lend your keys without handing them over</h2>
    <p class="soft">
      A remote machine asks to use your SSH keys or run a command here. You see who wants what, and you decide. Lend
      lives in the menu bar.
    </p>
  </div>

  <ol>
    {#each steps as step, index}
      {const look = $derived(step === next ? "primary" : "ordinary")}
      <li class="card" aria-current={step === next ? "step" : undefined} data-testid="step" data-done={step.done}>
        <span class={["number", { done: step.done }]}>
          {#if step.done}<Icon path={check} size={13} label="Done" />{:else}{index + 1}{/if}
        </span>
        <div class="grow body">
          <div class="heading">
            <div class="grow">
              <h3>{step.title}</h3>
              <p class="soft verbatim">{step.text}</p>
            </div>
            {#if index === 0 && !step.done}
              <Button {look} data-testid="install-cli" onclick={install}>Install</Button>
            {:else if index === steps.length - 1}
              <Button {look} disabled={trying} data-testid="trial" onclick={sendTrial}>Try it on this computer</Button>
            {/if}
          </div>
          {#each step.lines as text}<CopyLine {text} />{/each}
        </div>
      </li>
    {/each}
  </ol>
</View>

<style>
  .introduction {
    margin: 4px 2px 0;
  }
  h2 {
    margin-bottom: 3px;
    font-size: 20px;
    font-weight: 650;
    letter-spacing: -0.01em;
  }
  .introduction p {
    max-width: 540px;
  }
  ol {
    display: grid;
    gap: 10px;
  }
  li {
    display: flex;
    gap: 12px;
    padding: 12px 14px 14px;
  }
  .number {
    display: grid;
    flex: none;
    place-items: center;
    width: 22px;
    height: 22px;
    border-radius: 50%;
    background: var(--fill-strong);
    font-size: var(--size-detail);
    font-weight: 600;
  }
  [aria-current] .number {
    background: var(--accent);
    color: var(--on-accent);
  }
  .done {
    background: var(--good-fill);
    color: var(--good);
  }
  .body {
    display: grid;
    gap: 5px;
  }
  .heading {
    display: flex;
    align-items: start;
    gap: 16px;
    margin-bottom: 3px;
  }
  h3 {
    line-height: 22px;
  }
  .heading p {
    font-size: var(--size-detail);
  }
</style>

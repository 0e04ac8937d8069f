<script lang="ts">
  import type { SettingsView } from "../../generated";
  import Button from "../../shared/Button.svelte";
  import { installCommand, setStartAtLogin } from "../api";
  import { attempt } from "../feedback.svelte";
  import Badge from "../../shared/Badge.svelte";

  const { view, onchange }: { view: SettingsView; onchange: () => void } = $props();

  async function toggle(input: HTMLInputElement): Promise<void> {
    if (!(await attempt(() => setStartAtLogin(input.checked)))) input.checked = view.start_at_login;
    onchange();
  }
</script>

<section>
  <h2 class="group-title">General</h2>
  <div class="card rows">
    <label class="row">
      <span class="grow">Start at login</span>
      <input
        type="checkbox"
        role="switch"
        checked={view.start_at_login}
        data-testid="start-at-login"
        onchange={(event) => toggle(event.currentTarget)}
      />
    </label>
    <div class="row">
      <div class="grow">
        <p>The <code>lend</code> command</p>
        <p class="small soft verbatim">{view.command.path}</p>
        {#if view.command.advice}<p class="small soft verbatim">{view.command.advice} {view.command.line}</p>{/if}
      </div>
      {#if view.command.installed}
        <Badge label="Installed" tone="good" />
      {:else}
        <Button data-testid="install-cli" onclick={() => attempt(installCommand).then(onchange)}>Install</Button>
      {/if}
    </div>
  </div>
</section>

<style>
  input {
    width: 32px;
    height: 18px;
    border-radius: 9px;
    background: radial-gradient(circle, #fff 7px, transparent 7.75px) 0 / 18px no-repeat var(--line-strong);
    appearance: none;
    transition: background 0.12s;
  }
  input:checked {
    background-color: var(--accent);
    background-position: 100%;
  }
</style>

<script lang="ts">
  import type { CheckStatus } from "../../generated";
  import Button from "../../shared/Button.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { allowed, refused, warning } from "../../shared/icons";
  import type { Tone } from "../../shared/tone";
  import { runChecks } from "../api";
  import { counted } from "../format";
  import { Live } from "../live.svelte";

  const MARKS: Record<CheckStatus, { label: string; icon: string; tone: Tone }> = {
    error: { label: "Error", icon: refused, tone: "bad" },
    warn: { label: "Warning", icon: warning, tone: "warn" },
    ok: { label: "Passed", icon: allowed, tone: "good" },
  };

  const checks = new Live(["settings", "policy"], runChecks);

  const [errors, warnings, passes] = $derived(
    Object.keys(MARKS).map((status) => checks.value?.filter((check) => check.status === status)),
  );
  const summary = $derived.by(() => {
    if (checks.busy || !errors || !warnings) return "";
    const counts = [
      errors.length && counted(errors.length, "error"),
      warnings.length && counted(warnings.length, "warning"),
    ];
    return counts.filter(Boolean).join(", ") || "All passed";
  });
</script>

<!-- A check is worded for a terminal too, with its commands between backticks. -->
{#snippet withCode(text: string)}
  {#each text.split(/`([^`]+)`/) as part, index}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
{/snippet}

<section>
  <header class="group-header across">
    <h2>Checks</h2>
    <span class="grow soft" role="status">{checks.busy ? "Checking…" : summary}</span>
    <Button disabled={checks.busy} data-testid="run-checks" onclick={() => checks.refresh()}>Check again</Button>
  </header>
  <ul class="card rows">
    {#if checks.error}
      <li class="row verbatim" role="alert">{checks.error}</li>
    {:else}
      {#each [errors, warnings, passes].flatMap((group) => group ?? []) as { name, status, message, fix }}
        <li class="row check" data-testid="check" data-status={status}>
          <Icon path={MARKS[status].icon} label={MARKS[status].label} tone={MARKS[status].tone} />
          <h3 class="verbatim">{name}</h3>
          <div class="grow words">
            <p class={["verbatim", { soft: status === "ok" }]}>{@render withCode(message)}</p>
            {#if fix}<p class="verbatim soft">{@render withCode(fix)}</p>{/if}
          </div>
        </li>
      {:else}
        <li class="row soft">Looking at the policy, the agent and the sockets…</li>
      {/each}
    {/if}
  </ul>
</section>

<style>
  .check {
    align-items: start;
    padding-block: 10px;
    line-height: 17px;
  }
  h3 {
    width: 130px;
    font-weight: 400;
  }
  h3::first-letter {
    text-transform: uppercase;
  }
  .words {
    font-size: var(--size-detail);
  }
</style>

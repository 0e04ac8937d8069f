<script lang="ts">
  import type { Answer, LongerLease, ProofView, Span } from "../generated";
  import Button from "../shared/Button.svelte";
  import Icon from "../shared/Icon.svelte";
  import { pause, quote } from "../shared/icons";
  import Reach from "../shared/Reach.svelte";
  import AllowButton from "./AllowButton.svelte";
  import { focusPopup } from "./api";
  import Longer from "./Longer.svelte";
  import ProofIcon from "./ProofIcon.svelte";

  interface Props {
    armed: boolean;
    lease: string | undefined;
    leaseSpans: Span[] | undefined;
    longer: LongerLease[];
    proof: ProofView | null;
    answer: (choice: Answer, pause?: boolean) => void;
  }

  const { armed, lease, leaseSpans, longer, proof, answer }: Props = $props();

  const NOTE_LIMIT = 500;

  let noting = $state(false);
  let note = $state("");

  let chosen = $state.raw<LongerLease>();

  function allowLease(): void {
    answer(chosen ? { answer: "longer", hours: chosen.hours, while_locked: chosen.while_locked } : { answer: "lease" });
  }

  function deny(): void {
    answer({ answer: "deny", note: note.trim() || null });
  }

  function takeKeyboard(input: HTMLInputElement): void {
    input.focus();
    void focusPopup();
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    deny();
  }
</script>

<div class="pair">
  <Button large data-testid="deny" onclick={deny}>Deny</Button>
  <AllowButton {armed} testid="allow-once" onallow={() => answer({ answer: "once" })}>
    {#if proof}<ProofIcon {proof} />{/if}Allow once
  </AllowButton>
</div>
{#if lease}
  <AllowButton {armed} testid="allow-lease" onallow={allowLease}>
    {#if proof}<ProofIcon {proof} />{/if}
    <!-- Each wording is laid out, so that choosing another moves no button. -->
    <span class="lease">
      <span class={{ unchosen: chosen }}><Reach text={lease} spans={leaseSpans} /></span>
      {#each longer as offer (offer)}
        <span class={{ unchosen: chosen !== offer }}><Reach text={offer.lease} spans={offer.lease_spans} /></span>
      {/each}
    </span>
  </AllowButton>
  {#if longer.length > 0}<Longer offers={longer} bind:chosen />{/if}
{/if}
<!-- The note takes the place of the row that opened it, so the buttons above stay where they are. -->
{#if noting}
  <form class="last across" {onsubmit}>
    <input
      class="field"
      aria-label="Note to the requester"
      placeholder="Tell the requester why"
      maxlength={NOTE_LIMIT}
      data-testid="note"
      bind:value={note}
      {@attach takeKeyboard}
    />
    <Button type="submit" data-testid="send-note">Deny and send</Button>
  </form>
{:else}
  <div class="last across">
    <Button look="quiet" data-testid="add-note" onclick={() => (noting = true)}>
      <Icon path={quote} size={13} />Deny with a note…
    </Button>
    <Button
      look="quiet"
      title="Denies this, and refuses everything from its session until you resume"
      data-testid="pause-session"
      onclick={() => answer({ answer: "deny", note: null }, true)}
    >
      <Icon path={pause} size={13} />Pause session
    </Button>
  </div>
{/if}

<style>
  .pair {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 8px;
  }
  .lease {
    --wrap: balance;
    display: grid;
    align-items: center;
    font-size: var(--size-detail);
  }
  .lease > span {
    grid-area: 1 / 1;
  }
  .unchosen {
    visibility: hidden;
  }
  .last {
    justify-content: space-between;
    height: 26px;
  }
  input {
    flex: 1;
  }
</style>

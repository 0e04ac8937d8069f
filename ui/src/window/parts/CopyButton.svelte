<script lang="ts">
  import Button from "../../shared/Button.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { check, copy } from "../../shared/icons";
  import { copyText } from "../api";
  import { attempt } from "../feedback.svelte";

  const { text, label, testid }: { text: string; label: string; testid: string } = $props();

  let copied = $state(false);
</script>

<Button
  look="quiet"
  aria-label={copied ? "Copied" : label}
  title={label}
  data-testid={testid}
  onclick={async () => (copied = await attempt(() => copyText(text)))}
  onpointerleave={() => (copied = false)}
  onblur={() => (copied = false)}
>
  <Icon path={copied ? check : copy} size={14} tone={copied ? "good" : "plain"} />
</Button>

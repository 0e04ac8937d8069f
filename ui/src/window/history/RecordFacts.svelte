<script lang="ts">
  import type { FactGroup } from "../../generated";
  import Facts from "../../shared/Facts.svelte";
  import Sentence from "../../shared/Sentence.svelte";
  import { fullTime } from "../format";

  const { summary, started, groups }: { summary: string; started: string; groups: FactGroup[] } = $props();
</script>

<Sentence spans={[{ text: summary, strong: true }]} />
<p class="small soft">Started <time datetime={started}>{fullTime(started)}</time></p>
{#each groups as { title, facts }}
  <section class="card facts">
    <h3 class="small">{title}</h3>
    <Facts {facts} />
  </section>
{/each}

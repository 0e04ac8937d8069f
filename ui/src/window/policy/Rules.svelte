<script lang="ts">
  import type { PolicySection } from "../../generated";
  import Badge from "../../shared/Badge.svelte";

  const { section }: { section: PolicySection } = $props();
</script>

<section>
  <h2 class="group-title">{section.title}</h2>
  <ul class="card rows">
    {#each section.rules as rule}
      <li class="row" data-testid="rule">
        <div class="grow">
          <h3 class="verbatim">{rule.subject}</h3>
          {#each rule.details as detail}<p class="verbatim soft">{detail}</p>{/each}
        </div>
        <code class="soft">{rule.place}</code>
        <Badge label={rule.approval} tone={rule.denies ? "bad" : "info"} />
      </li>
    {/each}
    <li class="row soft" data-testid="default">{section.default}</li>
  </ul>
</section>

<style>
  li:not(:last-child) {
    align-items: baseline;
    padding-block: 9px;
  }
  h3 {
    font-weight: 500;
  }
  p {
    font-size: var(--size-detail);
  }
  code {
    font-size: var(--size-small);
  }
</style>

<script lang="ts" generics="Value extends string | number | null">
  import Icon from "../../shared/Icon.svelte";
  import { chevrons } from "../../shared/icons";

  interface Props {
    label: string;
    options: [value: Value, label: string][];
    value: Value;
    testid: string;
  }

  let { label, options, value = $bindable(), testid }: Props = $props();
</script>

<span class="select across">
  <select aria-label={label} data-testid={testid} bind:value>
    {#each options as [option, text] (option)}<option value={option}>{text}</option>{/each}
  </select>
  <Icon path={chevrons} size={12} />
</span>

<style>
  .select {
    position: relative;
  }
  select {
    width: 100%;
    height: 24px;
    padding: 0 22px 0 9px;
    overflow: hidden;
    border: 0;
    border-radius: var(--radius-control);
    background: var(--control);
    box-shadow: var(--control-shadow);
    text-overflow: ellipsis;
    appearance: none;
  }
  .select :global(svg) {
    position: absolute;
    right: 6px;
    pointer-events: none;
  }
</style>

const formatter = (options: Intl.DateTimeFormatOptions): ((time: string) => string) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};

export const timeOfDay = formatter({ timeStyle: "medium" });
export const dayAndTime = formatter({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
export const fullTime = formatter({ dateStyle: "medium", timeStyle: "medium" });

/** The time alone for today, and with the day for any other. */
export function moment(time: string): string {
  return new Date(time).toDateString() === new Date().toDateString() ? timeOfDay(time) : dayAndTime(time);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

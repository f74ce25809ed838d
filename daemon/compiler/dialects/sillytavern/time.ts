import dayjs, { type Dayjs } from "dayjs";
import advancedFormat from "dayjs/plugin/advancedFormat.js";
import localizedFormat from "dayjs/plugin/localizedFormat.js";
import relativeTime from "dayjs/plugin/relativeTime.js";
import utc from "dayjs/plugin/utc.js";
import weekOfYear from "dayjs/plugin/weekOfYear.js";
import type { TurnState } from "../../turn-state.ts";
import { takes, type TavernMacro } from "./macro.ts";

for (const plugin of [advancedFormat, localizedFormat, relativeTime, utc, weekOfYear]) dayjs.extend(plugin);

/** The wall clock of the Pi that asks, which need not be in the daemon's time zone. */
function clock({ input, facts }: TurnState, offsetMinutes = facts.utcOffsetMinutes): Dayjs {
  return dayjs.utc(input.now).add(offsetMinutes, "minute");
}

function formatted(name: string, description: string, format: string): TavernMacro {
  return { name, description, expand: (_args, state) => clock(state).format(format) };
}

export const TIME_MACROS: TavernMacro[] = [
  formatted("date", "Today, such as December 25, 2026.", "LL"),
  formatted("weekday", "The day of the week.", "dddd"),
  formatted("isodate", "Today, as YYYY-MM-DD.", "YYYY-MM-DD"),
  { ...formatted("isotime", "The time, as HH:MM.", "HH:mm"), volatile: true },
  {
    name: "time",
    description: "The time, such as 5:22 PM: here, or in a zone such as UTC+2.",
    args: takes("zone?"),
    volatile: true,
    expand([zone = ""], state) {
      const hours = /^UTC([+-]\d\d?)$/i.exec(zone)?.[1];
      return clock(state, hours === undefined ? undefined : Number(hours) * 60).format("LT");
    },
  },
  {
    name: "datetimeformat",
    description: "Now, in a format such as DD.MM.YYYY HH:mm.",
    args: takes("format"),
    volatile: true,
    expand: ([format], state) => clock(state).format(format),
  },
  {
    name: "timeDiff",
    description: "How far the first time is from the second, such as in 3 hours.",
    args: takes("time", "from"),
    expand: ([time, from]) => dayjs.utc(time).from(dayjs.utc(from)),
  },
];

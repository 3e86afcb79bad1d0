// Lists and kills processes.

import { execFileSync } from "node:child_process";

/** @typedef {{ pid: number, parentPid: number, groupId: number, command: string }} ProcessInfo */

/** @returns {ProcessInfo[]} Every process other than the zombies. */
export function listProcesses() {
  const psArguments = ["-Aww", "-o", "pid=,ppid=,pgid=,stat=,args="];
  const lines = execFileSync("ps", psArguments, { encoding: "utf8", maxBuffer: 1e8 }).trim().split("\n");
  return lines.flatMap((line) => {
    const [pid, parentPid, groupId, status, ...commandWords] = line.trim().split(/\s+/);
    if (status.startsWith("Z")) return [];
    return { pid: Number(pid), parentPid: Number(parentPid), groupId: Number(groupId), command: commandWords.join(" ") };
  });
}

/**
 * @param {number} ancestorPid
 * @returns {ProcessInfo[]} Each parent precedes its children.
 */
export function listDescendants(ancestorPid, processes = listProcesses()) {
  const children = processes.filter(({ parentPid }) => parentPid === ancestorPid);
  return children.flatMap((child) => [child, ...listDescendants(child.pid, processes)]);
}

/**
 * Sends SIGKILL.
 * @param {number} pid
 * @returns {boolean} Whether the process existed.
 */
export function killProcess(pid) {
  try {
    return process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}

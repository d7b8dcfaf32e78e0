//! The tools of each agent, and what their arguments are.

use super::Agent;
use crate::Access::{Filter, List, Read, ReadTree, Write};
use crate::{Access, Action};
use Argument::{Address, Code, File, Folder, Foreign, Glob, Patch};

#[derive(Clone, Copy)]
pub(super) enum Argument {
    /// A path that must be given, if it is the tool's first argument.
    File(Access),
    /// A path that is the working folder if it is not given.
    Folder(Access),
    /// A glob below the tool's folder.
    Glob(Access),
    Address,
    Patch,
    Code,
    /// Code for a shell that is not parsed.
    Foreign,
}

pub(super) struct Tool {
    names: &'static [&'static str],
    /// The name of pi's tool that does the same, if there is one.
    pub common_name: &'static str,
    pub does: Action,
    pub arguments: &'static [(&'static str, Argument)],
}

const fn tool(
    names: &'static [&'static str],
    common_name: &'static str,
    arguments: &'static [(&'static str, Argument)],
) -> Tool {
    Tool { names, common_name, does: Action::Report, arguments }
}

const fn acting(
    names: &'static [&'static str],
    does: Action,
    arguments: &'static [(&'static str, Argument)],
) -> Tool {
    Tool { names, common_name: "", does, arguments }
}

/// Tools that only plan, talk, or start calls that are each judged on their own.
const fn harmless(names: &'static [&'static str]) -> Tool {
    tool(names, "", &[])
}

const PI: &[Tool] = &[
    tool(&["bash"], "bash", &[]),
    tool(&["read"], "read", &[("path", File(Read))]),
    tool(&["write"], "write", &[("path", File(Write))]),
    tool(&["edit"], "edit", &[("path", File(Write))]),
    tool(&["grep"], "grep", &[("path", Folder(ReadTree)), ("glob", Glob(Filter))]),
    tool(&["find"], "find", &[("path", Folder(List))]),
    tool(&["ls"], "ls", &[("path", Folder(List))]),
    tool(&["powershell"], "powershell", &[("command", Foreign)]),
    harmless(&["codemode", "tool_search", "list_mcp_resources", "list_mcp_resource_templates"]),
    acting(&["read_mcp_resource"], Action::Download, &[("uri", Address)]),
];

const OH_MY_PI: &[Tool] = &[
    tool(&["bash"], "bash", &[]),
    tool(&["read"], "read", &[("path", File(Read))]),
    tool(&["write"], "write", &[("path", File(Write))]),
    tool(&["edit"], "edit", &[("path", File(Write)), ("paths", File(Write)), ("input", Patch)]),
    tool(&["grep", "ast_grep", "find"], "grep", &[("path", Folder(ReadTree))]),
    tool(&["glob"], "find", &[("path", Folder(List))]),
    tool(&["ast_edit"], "edit", &[("paths", Glob(Write))]),
    acting(&["eval"], Action::InlineCode, &[("code", Code)]),
    acting(&["web_search"], Action::Download, &[]),
    harmless(&[
        "ask",
        "todo",
        "think",
        "wait",
        "yield",
        "goal",
        "task",
        "recall",
        "context_notes",
        "new_context",
    ]),
];

const CLAUDE: &[Tool] = &[
    tool(&["Bash", "Monitor"], "bash", &[]),
    tool(&["Read"], "read", &[("file_path", File(Read))]),
    tool(&["Write"], "write", &[("file_path", File(Write))]),
    tool(&["Edit", "MultiEdit"], "edit", &[("file_path", File(Write))]),
    tool(&["NotebookEdit"], "edit", &[("notebook_path", File(Write))]),
    tool(&["Grep"], "grep", &[("path", Folder(ReadTree)), ("glob", Glob(Filter))]),
    tool(&["Glob"], "find", &[("path", Folder(List)), ("pattern", Glob(Access::Probe))]),
    tool(&["LS"], "ls", &[("path", Folder(List))]),
    tool(&["PowerShell"], "powershell", &[("command", Foreign)]),
    acting(&["WebFetch"], Action::Download, &[("url", Address)]),
    acting(&["WebSearch"], Action::Download, &[]),
    harmless(&[
        "Agent",
        "Task",
        "TodoWrite",
        "TaskCreate",
        "TaskUpdate",
        "TaskGet",
        "TaskList",
        "TaskOutput",
        "TaskStop",
        "BashOutput",
        "KillShell",
        "AskUserQuestion",
        "EnterPlanMode",
        "ExitPlanMode",
        "ToolSearch",
        "Skill",
        "ListMcpResourcesTool",
        "ListAgents",
        "ReportFindings",
        "ScheduleWakeup",
    ]),
];

const CODEX: &[Tool] = &[
    tool(&["Bash"], "bash", &[]),
    tool(&["apply_patch"], "edit", &[("command", Patch)]),
    tool(&["view_image"], "read", &[("path", File(Read))]),
    acting(&["web_search"], Action::Download, &[]),
    harmless(&[
        "update_plan",
        "request_user_input",
        "list_agent_models",
        "tool_search",
        "list_mcp_resources",
        "list_mcp_resource_templates",
    ]),
];

const GEMINI: &[Tool] = &[
    tool(&["run_shell_command"], "bash", &[]),
    tool(&["read_file"], "read", &[("file_path", File(Read))]),
    tool(&["read_many_files"], "read", &[("include", Glob(ReadTree))]),
    tool(&["write_file"], "write", &[("file_path", File(Write))]),
    tool(&["replace"], "edit", &[("file_path", File(Write))]),
    tool(
        &["grep_search", "search_file_content"],
        "grep",
        &[("dir_path", Folder(ReadTree)), ("include", Glob(Filter)), ("include_pattern", Glob(Filter))],
    ),
    tool(&["glob"], "find", &[("dir_path", Folder(List)), ("pattern", Glob(Access::Probe))]),
    tool(&["list_directory"], "ls", &[("dir_path", Folder(List))]),
    acting(&["web_fetch"], Action::Download, &[("prompt", Address), ("url", Address)]),
    acting(&["google_web_search"], Action::Download, &[]),
    harmless(&[
        "write_todos",
        "ask_user",
        "enter_plan_mode",
        "exit_plan_mode",
        "update_topic",
        "activate_skill",
        "invoke_agent",
        "list_background_processes",
        "read_background_output",
    ]),
];

pub(super) fn find(agent: Agent, name: &str) -> Option<&'static Tool> {
    let tools = match agent {
        Agent::Pi => PI,
        Agent::OhMyPi => OH_MY_PI,
        Agent::Claude => CLAUDE,
        Agent::Codex => CODEX,
        Agent::Gemini => GEMINI,
    };
    tools.iter().find(|tool| tool.names.contains(&name))
}

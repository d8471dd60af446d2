//! The labels of the Chinese edition.

use super::Labels;

pub const CHINESE: Labels = Labels {
    description: "一门用 Rust 写出 coding agent 的 harness 的课程",

    chapter: "正文",
    guided_diff: "diff 导读",
    sources: "源码",
    get_the_code: "获取代码",
    glossary: "术语表",
    other_files: "其他文件",

    first_part: "序章",
    stages_part: "阶段",
    manual_part: "手册",
    repository_part: "仓库里的内容",
    guided_diffs: "diff 导读",
    untranslated: "本页没有中文版，下面是英文原文。",

    stepper_section: "## 单步查看演示\n\n下面是录制好的演示，每次向模型发请求时都会停下来。",
    stepper_key: "一栏是到目前为止发生的事，另一栏是发给模型的内容。黄色标出新增的部分。\
        横条表示请求的大小，每类内容各用一种颜色。",
    front_caption: "这是“{chapter}”的演示的一次真实运行，每次展示一个请求。",
    front_caption_crash: "演示中途会截断会话日志来模拟崩溃，agent 再靠剩下的日志接着干。",

    code_page_title: "{chapter}：{kind}",
    about_guided_diff: "内容与 `scripts/diff {chapter}` 的输出相同。",
    lines_added: "新增代码：核心思路 {idea} 行，用到它的地方 {rest} 行，辅助代码 {support} 行（已折叠）。",
    idea_is_whole: "核心思路到这里就完整了。",
    rest_applies_it: "下面是用到它的地方。",
    supporting_code_section: "## 辅助代码\n\n\
        每个文件都用一句话说明了自己负责什么。你可以信它，接着往下读，也可以展开看代码。",
    about_other_files: "书中链接到的文件。",
    line_count: "{count} 行",

    how_to_clone: "克隆仓库：\n\n{commands}\n\n## 访问不了仓库时",
    how_to_download: "下载 {link}（{megabytes} MB）。它是打包成单个文件的 git 仓库，书里展示的代码都在其中。\
        在保存它的目录里运行：\n\n{commands}\n\n\
        书里的命令都在克隆出的目录里运行。需要先装好什么，见[首页](index.md)。",
};

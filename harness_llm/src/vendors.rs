//! How each vendor says what is wrong. Another vendor needs only more entries here.

#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    /// A filter has judged what the conversation says.
    Refused,
    NoWorkspace,
    BadKey,
    NoCredit,
    /// A limit that lasts for hours, or until someone raises it.
    Cap,
    /// A limit that passes within a minute or so.
    Rate,
    Overflow,
}

pub struct Signs {
    pub trouble: Trouble,
    /// In lower case, as are the words. The bare numbers are GLM's, and `base_resp` is MiniMax's.
    pub codes: &'static [&'static str],
    pub statuses: &'static [u64],
    pub words: &'static [&'static str],
}

/// A code decides, whichever row has it. Without one, the first row that has the status or the words does.
pub const TABLE: &[Signs] = &[
    Signs {
        trouble: Trouble::Refused,
        codes: &["content_filter", "data_inspection_failed", "1301"],
        statuses: &[],
        words: &[
            "\"content_filter\"",
            "policy_violation",
            "bio_policy",
            "cyber_policy",
            "usage policy",
            "data_inspection_failed",
            "content exists risk",
            "input was flagged",
            "敏感内容",
        ],
    },
    Signs {
        trouble: Trouble::NoWorkspace,
        codes: &[],
        statuses: &[],
        words: &["anthropic-workspace-id"],
    },
    Signs {
        trouble: Trouble::BadKey,
        codes: &["invalid_api_key"],
        statuses: &[401],
        words: &[
            "authentication_error",
            "api key not valid",
            "incorrect api key",
            "invalid_api_key",
        ],
    },
    // Qwen gives these two the code that means "no credit" at OpenAI, so only the words can tell.
    Signs {
        trouble: Trouble::Cap,
        codes: &[],
        statuses: &[],
        words: &["free allocated quota exceeded"],
    },
    Signs {
        trouble: Trouble::Rate,
        codes: &[],
        statuses: &[],
        words: &["allocated quota exceeded", "#token-limit"],
    },
    Signs {
        trouble: Trouble::NoCredit,
        codes: &["arrearage", "1113", "base_resp 1008"],
        statuses: &[402],
        words: &[
            "insufficient_quota",
            "insufficient balance",
            "insufficient credits",
            "credit balance",
            "credit_balance",
            "billing_error",
            "billing_required",
            "billing_not_active",
            "usage_not_included",
            "余额不足",
            "欠费",
        ],
    },
    Signs {
        trouble: Trouble::Cap,
        codes: &["1304", "1308", "1309"],
        statuses: &[],
        // `PerDay` is in the id of Google's.
        words: &[
            "spend_limit",
            "spend limit",
            "spending limit",
            "spending cap",
            "usage_limit",
            "usage limit",
            "billing_hard_limit",
            "perday",
        ],
    },
    Signs { trouble: Trouble::BadKey, codes: &[], statuses: &[403], words: &[] },
    // It comes before an overflow, since a limit on tokens a minute can read like one.
    Signs {
        trouble: Trouble::Rate,
        codes: &["1302", "1303", "1305", "base_resp 1002"],
        statuses: &[429],
        words: &["rate_limit", "rate limit", "too many requests", "throttling"],
    },
    Signs {
        trouble: Trouble::Overflow,
        codes: &["context_length_exceeded", "1261"],
        statuses: &[413],
        words: &[
            "context_length_exceeded",
            "context_window_exceeded",
            "context window",
            "context length",
            "context size",
            "context limit",
            "exceed_context_size",
            "exceed the configured limit",
            "prompt is too long",
            "prompt too long",
            "prompt exceeds max length",
            "prompt token count",
            "input is too long",
            "input token count",
            "range of input length",
            "maximum allowed input length",
            "reduce the length of the messages",
            "maximum prompt length",
            "exceeded model token limit",
            "token limit exceeded",
            "too many tokens",
            "request_too_large",
            "上下文过长",
            "上下文长度",
            "超长",
        ],
    },
];

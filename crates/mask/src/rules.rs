//! The table of what is looked for. Each row gives the texts that start a match, with `|` between them, and a rule.
//!
//! A start has at least three bytes. The letter case of a token's prefix counts; that of any other start does not.

use super::tokens::Shape;

/// How to tell whether there is a secret where a start was found.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The start is part of a vendor's token.
    Token(Shape),
    /// The start is part of a name, and a value may follow the name.
    Name,
    /// The same, in a script that has no spaces. The value is one that a person chose, or not.
    Word { is_password: bool },
    /// The start means something only as the heading of a column.
    Heading,
    /// A private key between marker lines.
    ArmouredKey,
    /// A private key in bare Base64.
    BareKey,
    /// `://user:password@host`
    Address,
    /// `user:password@tcp(host)`
    GoAddress,
    /// `user/password@host`
    OracleLogin,
    /// `host:5432:database:user:password`
    PostgresLogin,
    /// A card's or a door's number. The word has other meanings, so only digits count.
    Pin,
    /// `IDENTIFIED BY 'password'`
    SqlLogin,
    /// A program that takes a password after one of these flags.
    Command(&'static [&'static str]),
    /// A program that takes a password with no flag, or from a pipe.
    Line,
    /// A function that may take a password after this many other arguments.
    Call(usize),
    /// `root/password`, as people note a login.
    Pair,
    /// A Kubernetes Secret, in which every value is one.
    Manifest,
}

/// Vendors whose keys have no prefix, and are often assigned to the vendor's bare name.
pub(super) const VENDORS: &str = "adafruit|adobe|airtable|algolia|alibaba|aliyun|asana|atlassian|beamer|bitbucket|\
    bittrex|cloudflare|codecov|cohere|coinbase|confluence|confluent|contentful|contribsys|datadog|discord|droneci|\
    dropbox|etsy|facebook|fastly|finicity|finnhub|flickr|freshbooks|gitter|heroku|hubspot|intercom|jfrog|jira|kraken|\
    kucoin|launchdarkly|linkedin|looker|mailchimp|mailgun|mapbox|mattermost|meraki|messagebird|netlify|newrelic|\
    nytimes|okta|plaid|rapidapi|sendbird|sentry|snyk|sonar|squarespace|sumologic|travis|twitch|twitter|yandex|zendesk";

/// "Password" in other languages.
pub(super) const PASSWORD_WORDS: &str = "密码|密 码|密  码|密\u{3000}码|密\u{3000}\u{3000}码|密碼|口令|授权码|授權碼|パスワード|\
    비밀번호|пароль|Пароль|contraseña|mot de passe|kennwort|senha|wachtwoord";
/// The code of a shared link. Release 0.2.0 did not know these words.
pub(super) const LATER_PASSWORD_WORDS: &str = "提取码|提取碼";
pub(super) const KEY_WORDS: &str = "密钥|秘钥|密匙|私钥|令牌|凭证|凭据|密鑰|金鑰|私鑰|權杖";

/// A prefix that ordinary text does not have, before at least `length` letters, digits and `symbols`.
const fn sure(length: usize, symbols: &'static str) -> Rule {
    Rule::Token(Shape::new(length, symbols))
}

/// A prefix that a word or a name may have too, so the rest must look random.
const fn likely(length: usize, symbols: &'static str) -> Rule {
    Rule::Token(Shape::new(length, symbols).if_random())
}

/// Names too short to be a start, each with what may end a cell. The table below cannot hold their `|`.
pub(super) const HEADINGS: &[&str] = &[
    "pw,", "pw;", "pw\t", "pw|", "pw ", "pw\r", "pw\n", "pw<", "pw*", "pw(", "pw\"", "pin,", "pin;", "pin\t", "pin|",
    "pin ", "pin\r", "pin\n", "pin<", "pw\\", "pin\\",
];

#[rustfmt::skip]
pub(super) const RULES: &[(&str, Rule)] = &[
    // Model services. `sk-` serves OpenAI, Anthropic, DeepSeek, Moonshot, DashScope, SiliconFlow and many more.
    ("sk-", Rule::Token(Shape::new(20, "_-.").at_word_start())),
    ("hf_|api_org_|gsk_|pplx-|r8_", sure(30, "")),
    ("nvapi-|tvly-|lsv2_|pcsk_|sk_car_|bedrock-api-key-", sure(24, "_-=")),
    ("xai-|csk-|ck_|fw_|jina_|tgp_v1_|ark-|ms-|fc-|sk_|pat_|sat_|app-|dataset-", likely(24, "_-.")),
    // Clouds. A key's id is masked too, and so is the secret that stands beside it.
    ("AKIA|ASIA|ABIA|ACCA|A3T", Rule::Token(Shape::new(16, "").of_capitals().is_an_id())),
    ("AKID|IKID|AKLT|AKTP", Rule::Token(Shape::new(28, "_-").at_word_start().is_an_id())),
    ("LTAI|JDC_|HPUA|HST3", Rule::Token(Shape::new(12, "").at_word_start().is_an_id())),
    ("bce-v3/|ALTAK", sure(20, "/-")),
    ("AIza|GOCSPX-|ya29.|HRKU-|sha256~|tk-us-", sure(20, "_-.")),
    ("AQ.|1//0|STS.|fo1_|v1.0-|4b1d", likely(36, "_-")),
    ("ABSK|fm1a_|fm1r_|fm2_|IQoJb3JpZ2lu|FwoGZXIvYXdz", sure(80, "+/=")),
    ("7Q~|8Q~", Rule::Token(Shape::new(30, "_~.-").after(3))),
    ("dop_v1_|doo_v1_|dor_v1_|sbp_|sb_secret_|nfp_|vcp_|pscale_tkn_|pscale_pw_|pscale_oauth_", sure(28, "_-.=")),
    ("dapi|rnd_|pul-|pnu_|ico-|p8e-", likely(28, "")),
    ("hvs.|hvb.|hvr.|dp.pt.|dp.st.|dp.sa.|dp.ct.|ops_eyJ|tskey-|AGE-SECRET-KEY-", sure(24, "_-.+/=")),
    (".atlasv1.", Rule::Token(Shape::new(50, "_-=").after(14))),
    ("A3-", Rule::Token(Shape::new(36, "-").of_capitals())),
    // Code hosts, registries and build services.
    ("ghp_|gho_|ghu_|ghs_|ghr_|npm_", Rule::Token(Shape::new(30, "").whole_at(36))),
    ("rubygems_|CLOJARS_|AKCp|cmVmdGtu|rdme_|bkua_", sure(30, "")),
    ("github_pat_|pypi-Ag|dckr_pat_|dckr_oat_|sgp_|CCIPAT_|GR1348941|ATATT3|ATCTT3|ATBB", sure(20, "_-=")),
    ("glpat-|glrt-|gldt-|glft-|glptt-|glcbt-|glimt-|gloas-|glsoat-|glffct-|glagent-", sure(20, "_-.")),
    ("squ_|sqp_|sqa_|oy2", likely(40, "")),
    ("API-", Rule::Token(Shape::new(26, "").of_capitals())),
    // Payments and shops.
    ("sk_live_|sk_test_|sk_prod_|rk_live_|rk_test_|rk_prod_|whsec_|shippo_live_|shippo_test_", sure(10, "")),
    ("shpat_|shpca_|shppa_|shpss_|EZAK|EZTK|sm_aat_|sm_pat_|sm_sat_", sure(16, "")),
    ("sq0atp-|sq0csp-|duffel_test_|duffel_live_|FLWSECK|FLWPUBK|access_token$production$", sure(16, "_-=$")),
    ("EAAA|EAAC|EAAM|EAAG|EAAB", Rule::Token(Shape::new(56, "_-").if_random().standing_alone())),
    ("live_|test_", Rule::Token(Shape::new(30, "").if_random().standing_alone())),
    // Chat, mail and monitoring.
    ("xoxa-|xoxb-|xoxc-|xoxd-|xoxe-|xoxe.|xoxo-|xoxp-|xoxr-|xoxs-|xapp-", sure(10, "-")),
    (":AA", Rule::Token(Shape::new(32, "_-").if_random().after(8))),
    ("SG.|pat.|sat.|pat-|dt0c01.|scauth_|authress_|sc_|ext_", likely(40, "_-.")),
    ("key-|pubkey-|secret_|SEC|dnkey-", Rule::Token(Shape::new(32, "").if_random().standing_alone())),
    ("re_", Rule::Token(Shape::new(32, "_").if_random().standing_alone())),
    ("SK0|SK1|SK2|SK3|SK4|SK5|SK6|SK7|SK8|SK9|SKa|SKb|SKc|SKd|SKe|SKf", likely(31, "")),
    ("-us", Rule::Token(Shape::new(1, "").after(32))),
    ("_mmk", Rule::Token(Shape::new(0, "_").after(29))),
    ("xkeysib-|xsmtpsib-|lin_api_|ntn_|figd_|tfp_|fio-u-|PMAK-|NRAK-|NRII-|NRJS-|phx_|s-s4t2", sure(19, "_-=")),
    ("glsa_|glc_|sntrys_|sntryu_|eyJrIjoi", sure(32, "_+/=")),
    // Addresses whose path is the secret.
    ("hooks.slack.com/services/|hooks.slack.com/workflows/|hooks.slack.com/triggers/|/api/webhooks/|/bot/v2/hook/|\
      .office.com/webhookb2/|hooks.zapier.com/hooks/catch/|sctapi.ftqq.com/",
        Rule::Token(Shape::new(12, "_-/@").without_prefix())),
    // Base64 of JSON: a web token, the same encoded again, Docker's logins and Google's service account.
    ("eyJ", Rule::Token(Shape::new(30, "_-.").with_dots())),
    ("ZXlKaGJHY2lPaU|ZXlKMGVYQWlPaU|eyJhdXRocyI6|ewoJImF1dGhzIjog|ewogICJ0eXBlIjogInNlcnZpY2VfYWNj", sure(24, "+/=")),
    // The private numbers of a JSON web key.
    ("\"d\":\"|\"d\": \"|\"p\":\"|\"p\": \"|\"q\":\"|\"q\": \"|dp\":\"|dp\": \"|dq\":\"|dq\": \"|qi\":\"|qi\": \"",
        Rule::Token(Shape::new(43, "_-").if_random().without_prefix())),
    // Password hashes, which can be cracked.
    ("$2a$|$2b$|$2y$|$apr1$|$1$|$6$|$5$|$y$|$argon2|pbkdf2_sha256$", likely(24, "$./+=,")),
    ("response=\"|response=\\\"", Rule::Token(Shape::new(32, "").if_random().without_prefix())),
    ("{SSHA}|{SHA}|{SSHA256}|{SSHA512}", sure(24, "+/=")),
    // The private numbers of an RSA key in XML.
    ("<D>|<P>|<Q>|<DP>|<DQ>|<InverseQ>", Rule::Token(Shape::new(80, "+/=").if_random().without_prefix())),

    ("-----BEGIN", Rule::ArmouredKey),
    ("LS0tLS1CRUdJTi|b3BlbnNzaC1rZXktdjE|MII|MIG|MHcCAQEE|MC4CAQAwBQYDK2V|P2/56wAA|Private-Lines:", Rule::BareKey),

    ("pass|pwd|psw|_pw|bindpw|rootpw|pw=|pw:|pw\"|pw =|psk|secret|token|key|auth|cred|bearer|cookie|session|sid=|jwt|\
      sig=|signature|salt|pepper|_api|api_|access|mnemonic|_sk|.sk|sk=|sk:|sk：|sk\"|sk =|_pat|_pin|\
      ?ak=|&ak=|?code=|&code=", Rule::Name),
    (VENDORS, Rule::Name),
    (PASSWORD_WORDS, Rule::Word { is_password: true }),
    (LATER_PASSWORD_WORDS, Rule::Word { is_password: true }),
    (KEY_WORDS, Rule::Word { is_password: false }),

    ("://|:\\/\\/", Rule::Address),
    ("@tcp(|@unix(", Rule::GoAddress),
    (":thin:|:oci:|sqlplus |expdp |impdp ", Rule::OracleLogin),
    (":5432:|:5433:|:6432:|:*:", Rule::PostgresLogin),
    ("pin:|pin=|pin =|pin\"|pin is |pin：|pin→|pin->|pin码|pin 码", Rule::Pin),
    ("identified ", Rule::SqlLogin),
    ("curl |curl.exe ", Rule::Command(&["-u ", "-u", "-U ", "--user ", "--user=", "--proxy-user "])),
    ("mysql|mariadb|7z a |7z x |unrar ", Rule::Command(&["-p"])),
    ("sshpass |mongo|login ", Rule::Command(&["-p ", "-p"])),
    ("ssh-keygen ", Rule::Command(&["-N ", "-P "])),
    ("plink |pscp ", Rule::Command(&["-pw "])),
    ("secret set ", Rule::Command(&["--body ", "--value "])),
    ("redis-cli ", Rule::Command(&["-a "])),
    ("sqlcmd |bcp |zip |mosquitto_|ipmitool ", Rule::Command(&["-P "])),
    ("ldapsearch |ldapadd |ldapmodify ", Rule::Command(&["-w "])),
    ("chpasswd|vault login |--password-stdin|passwd --stdin|htpasswd -|net user |net use |smbclient |snmp-server community |sudo -S|\
      rabbitmqctl add_user |rabbitmqctl change_password |mc alias set |xfreerdp |lftp -u ",
        Rule::Line),
    ("-SecureString", Rule::Command(&["-String ", "\"", "'"])),
    ("auth=(|auth = (|auth(|credential(|credentials(|authentication(|getConnection(|login(|authenticate(|\
      mysqli(|mysqli_connect(|mysql_connect(|new PDO(|WiFi.begin(|\
      jwt.sign(|jwt.verify(|jwt.encode(|jwt.decode(|signWith(|createHmac(", Rule::Call(1)),
    (".connect(", Rule::Call(2)),
    ("jedis.auth(|redis.auth(", Rule::Call(0)),
    ("root|admin|账号|帐号|账户", Rule::Pair),
    ("kind: Secret", Rule::Manifest),
];

"""The tokens that can be told by their shape alone. `secrets` says what may stand next to one."""

from __future__ import annotations


class TokenFormat:
    """`pattern` is tried only on text that holds one of the lower-case `needles`. Its group is the secret.

    Only a pattern's last part may be of any length. Otherwise a repeated prefix takes quadratic time.
    """

    def __init__(self, vendor: str, kind: str, needles: list[str], pattern: str) -> None:
        self.vendor = vendor
        self.kind = kind
        self.needles = needles
        self.pattern = pattern


FORMATS = (
    TokenFormat("1Password", "a 1Password token", ["ops_eyj"], r"ops_(eyJ[\w+/=-]{60,})"),
    TokenFormat(
        "1Password",
        "a 1Password secret key",
        ["a3-"],
        r"A3-([A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3})",
    ),
    TokenFormat("Adafruit", "an Adafruit IO key", ["aio_"], r"aio_([A-Za-z0-9]{28})"),
    TokenFormat("Adobe", "an Adobe client secret", ["p8e-"], r"p8e-([\w-]{32,})"),
    TokenFormat("age", "a private key", ["age-secret-key-"], r"AGE-SECRET-KEY-(1[A-Z0-9]{50,})"),
    TokenFormat("Aiven", "an Aiven password", ["avns_"], r"AVNS_([\w-]{15,})"),
    TokenFormat("Airtable", "an Airtable token", ["pat"], r"pat[A-Za-z0-9]{14}\.([0-9a-f]{64})"),
    TokenFormat("Alibaba Cloud", "an Alibaba Cloud access key", ["ltai"], r"LTAI([A-Za-z0-9]{16,22})"),
    TokenFormat("Anthropic", "an API key", ["sk-ant-"], r"sk-ant-([\w-]{24,})"),
    TokenFormat("Apify", "an Apify token", ["apify_api_"], r"apify_api_([A-Za-z0-9]{30,})"),
    TokenFormat("Atlassian", "an Atlassian token", ["atatt3", "atctt3"], r"AT[AC]TT3([\w=-]{60,})"),
    TokenFormat("Atlassian", "a Bitbucket app password", ["atbb"], r"ATBB([A-Za-z0-9]{32,})"),
    TokenFormat("AWS", "an AWS access key", ["akia", "asia"], r"A[KS]IA([A-Z0-9]{16})"),
    TokenFormat("AWS", "an Amazon Bedrock key", ["absk"], r"ABSK([A-Za-z0-9+/]{100,}=*)"),
    TokenFormat("Brevo", "a Brevo key", ["xkeysib-", "xsmtpsib-"], r"x(?:key|smtp)sib-([\w-]{64,})"),
    TokenFormat("Buildkite", "a Buildkite token", ["bkua_"], r"bkua_([A-Za-z0-9]{40,})"),
    TokenFormat("Cerebras", "a Cerebras key", ["csk-"], r"csk-([a-z0-9]{48,})"),
    TokenFormat("CircleCI", "a CircleCI token", ["ccipat_", "cciprj_"], r"CCI(?:PAT|PRJ)_(\w{40,})"),
    TokenFormat("Clojars", "a Clojars token", ["clojars_"], r"CLOJARS_([0-9a-f]{60,})"),
    TokenFormat("Contentful", "a Contentful token", ["cfpat-"], r"CFPAT-([\w-]{40,})"),
    TokenFormat("crates.io", "a crates.io token", ["cio"], r"cio([A-Za-z0-9]{32})"),
    TokenFormat("Databricks", "a Databricks token", ["dapi"], r"dapi([0-9a-f]{32}(?:-\d)?)"),
    TokenFormat(
        "DigitalOcean",
        "a DigitalOcean token",
        ["dop_v1_", "doo_v1_", "dor_v1_"],
        r"do[por]_v1_([A-Za-z0-9]{30,})",
    ),
    TokenFormat(
        "Discord",
        "a Discord webhook",
        ["/api/webhooks/"],
        r"discord(?:app)?\.com/api/webhooks/\d{15,22}/([\w-]{50,})",
    ),
    TokenFormat(
        "Discord", "a Discord bot token", [".g"], r"[MNO][A-Za-z0-9]{23,25}\.G[\w-]{5}\.([\w-]{38,})"
    ),
    TokenFormat("Docker", "a Docker token", ["dckr_pat_", "dckr_oat_"], r"dckr_[po]at_([\w-]{24,})"),
    TokenFormat(
        "Doppler",
        "a Doppler token",
        ["dp."],
        r"dp\.(?:st|pt|ct|sa|scim|audit)\.(?:[\w-]{1,35}\.)?([A-Za-z0-9]{40,})",
    ),
    TokenFormat("Dropbox", "a Dropbox token", ["sl."], r"sl\.(?:u\.)?([\w-]{120,})"),
    TokenFormat("Duffel", "a Duffel token", ["duffel_live_"], r"duffel_live_([\w-]{40,})"),
    TokenFormat(
        "Dynatrace", "a Dynatrace token", ["dt0c", "dt0s"], r"dt0[cs]\d\d\.[A-Z0-9]{8,24}\.([A-Z0-9]{64})"
    ),
    TokenFormat("EasyPost", "an EasyPost key", ["ezak"], r"EZAK([A-Za-z0-9]{54,})"),
    TokenFormat("Figma", "a Figma token", ["figd_"], r"figd_([\w-]{38,})"),
    TokenFormat("Firecrawl", "a Firecrawl key", ["fc-"], r"fc-([0-9a-f]{32})"),
    TokenFormat("Flutterwave", "a Flutterwave key", ["flwseck"], r"FLWSECK(?:_TEST)?-([0-9a-f]{32})"),
    TokenFormat("Fly.io", "a Fly.io token", ["fo1_"], r"fo1_([\w-]{43,})"),
    TokenFormat("Fly.io", "a Fly.io token", ["fm2_"], r"fm2_([\w+/=-]{100,})"),
    TokenFormat("Frame.io", "a Frame.io token", ["fio-u-"], r"fio-u-([\w=-]{60,})"),
    TokenFormat(
        "GitHub", "a GitHub token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_([A-Za-z0-9]{30,})"
    ),
    TokenFormat("GitHub", "a GitHub token", ["github_pat_"], r"github_pat_(\w{40,})"),
    TokenFormat(
        "GitLab",
        "a GitLab token",
        ["glpat-", "glrt-", "gldt-", "glptt-", "gloas-"],
        r"gl(?:pat|rt|dt|ptt|oas)-([\w-]{20,}(?:\.\w\w\.\w{9})?)",
    ),
    TokenFormat("Google", "a Google key", ["aiza", "gocspx-"], r"(?:AIza|GOCSPX-)([\w-]{28,})"),
    TokenFormat("Google", "a Google token", ["ya29."], r"ya29\.(?:[a-z]\.)?([\w-]{28,})"),
    TokenFormat("Google", "a Google refresh token", ["1//0"], r"1//0([\w-]{40,})"),
    TokenFormat("Grafana", "a Grafana token", ["glsa_"], r"glsa_([A-Za-z0-9]{32}_[0-9a-f]{8})"),
    TokenFormat("Grafana", "a Grafana token", ["glc_eyj"], r"glc_(eyJ[A-Za-z0-9+/]{40,}=*)"),
    TokenFormat("Groq", "a Groq key", ["gsk_"], r"gsk_([A-Za-z0-9]{40,})"),
    TokenFormat("HashiCorp", "a Vault token", ["hvs.", "hvb.", "hvr."], r"hv[sbr]\.([\w-]{24,})"),
    TokenFormat("HashiCorp", "a Terraform token", [".atlasv1."], r"[A-Za-z0-9]{14}\.atlasv1\.([\w=-]{60,})"),
    TokenFormat("Heroku", "a Heroku token", ["hrku-"], r"HRKU-([\w-]{36,})"),
    TokenFormat("HubSpot", "a HubSpot token", ["pat-na", "pat-eu"], r"pat-(?:na|eu)\d-([0-9a-f-]{36})"),
    TokenFormat("Hugging Face", "a Hugging Face token", ["hf_"], r"hf_([A-Za-z0-9]{30,})"),
    TokenFormat("JFrog", "a JFrog key", ["akcp"], r"AKCp([A-Za-z0-9]{65,})"),
    TokenFormat("JFrog", "a JFrog token", ["cmvmdgtu"], r"cmVmdGtu([A-Za-z0-9]{50,})"),
    TokenFormat("LangSmith", "a LangSmith key", ["lsv2_"], r"lsv2_(?:pt|sk)_([0-9a-f]{32}_[0-9a-f]{10})"),
    TokenFormat(
        "Linear", "a Linear key", ["lin_api_", "lin_oauth_"], r"lin_(?:api|oauth)_([A-Za-z0-9]{32,})"
    ),
    TokenFormat("Mailchimp", "a Mailchimp key", ["-us"], r"(?<![0-9a-f])([0-9a-f]{32})-us\d{1,2}(?!-)"),
    TokenFormat("Mapbox", "a Mapbox token", ["sk.eyj"], r"sk\.(eyJ[\w.-]{50,})"),
    TokenFormat(
        "Mercado Pago", "a Mercado Pago token", ["app_usr-"], r"APP_USR-\d{10,20}-\d{6}-([0-9a-f]{32})"
    ),
    TokenFormat("Microsoft", "an Entra client secret", ["q~"], r"([\w~.-]{3}[78]Q~[\w~.-]{31,34})"),
    TokenFormat(
        "Microsoft", "a Teams webhook", ["/incomingwebhook/"], r"IncomingWebhook/([0-9a-f]{32}[\w/-]*)"
    ),
    TokenFormat("Neon", "a Neon password", ["npg_"], r"npg_([A-Za-z0-9]{12})"),
    TokenFormat("Neon", "a Neon key", ["napi_"], r"napi_([a-z0-9]{60,})"),
    TokenFormat("Netlify", "a Netlify token", ["nfp_"], r"nfp_([A-Za-z0-9]{36,})"),
    TokenFormat("New Relic", "a New Relic key", ["nrak-", "nrii-"], r"NR(?:AK|II)-([\w-]{27,})"),
    TokenFormat("Notion", "a Notion token", ["ntn_", "secret_"], r"(?:ntn|secret)_([A-Za-z0-9]{43,})"),
    TokenFormat("npm", "an npm token", ["npm_"], r"npm_([A-Za-z0-9]{30,})"),
    TokenFormat("NuGet", "a NuGet key", ["oy2"], r"oy2([a-z0-9]{43})"),
    TokenFormat("NVIDIA", "an NVIDIA key", ["nvapi-"], r"nvapi-([\w-]{60,})"),
    TokenFormat(
        "OpenAI",
        "an API key",
        ["sk-proj-", "sk-svcacct-", "sk-admin-"],
        r"sk-(?:proj|svcacct|admin)-([\w-]{24,})",
    ),
    TokenFormat("OpenAI", "an API key", ["sk-"], r"sk-([A-Za-z0-9]{32,})"),
    TokenFormat("OpenRouter", "an API key", ["sk-or-"], r"sk-or-([\w-]{24,})"),
    TokenFormat("OpenShift", "an OpenShift token", ["sha256~"], r"sha256~([\w-]{43,})"),
    TokenFormat("Perplexity", "a Perplexity key", ["pplx-"], r"pplx-([A-Za-z0-9]{40,})"),
    TokenFormat("Pinecone", "a Pinecone key", ["pcsk_"], r"pcsk_(\w{50,})"),
    TokenFormat("PlanetScale", "a PlanetScale secret", ["pscale_"], r"pscale_(?:pw|tkn|oauth)_([\w-]{32,})"),
    TokenFormat("PostHog", "a PostHog key", ["phx_"], r"phx_([A-Za-z0-9]{40,})"),
    TokenFormat("Postman", "a Postman key", ["pmak-"], r"PMAK-([0-9a-f]{24}-[0-9a-f]{34})"),
    TokenFormat("Prefect", "a Prefect key", ["pnu_", "pnb_"], r"pn[ub]_([A-Za-z0-9]{36,})"),
    TokenFormat("Pulumi", "a Pulumi token", ["pul-"], r"pul-([0-9a-f]{40})"),
    TokenFormat("PyPI", "a PyPI token", ["pypi-ag"], r"pypi-(Ag[\w-]{40,})"),
    TokenFormat("ReadMe", "a ReadMe key", ["rdme_"], r"rdme_([a-z0-9]{70,})"),
    TokenFormat("Render", "a Render key", ["rnd_"], r"rnd_([A-Za-z0-9]{28,})"),
    TokenFormat("Replicate", "a Replicate token", ["r8_"], r"r8_([A-Za-z0-9]{37,})"),
    TokenFormat("Resend", "a Resend key", ["re_"], r"re_([A-Za-z0-9]{8}_[A-Za-z0-9]{24})"),
    TokenFormat("RubyGems", "a RubyGems key", ["rubygems_"], r"rubygems_([0-9a-f]{48})"),
    TokenFormat("RunPod", "a RunPod key", ["rpa_"], r"rpa_([A-Za-z0-9]{40,})"),
    TokenFormat("Salesforce", "a Salesforce token", ["!aq", "!ar"], r"00D[A-Za-z0-9]{12}!(A[QR][\w.]{60,})"),
    TokenFormat("SendGrid", "a SendGrid key", ["sg."], r"SG\.([\w-]{20,24}\.[\w-]{40,})"),
    TokenFormat("Sentry", "a Sentry token", ["sntrys_", "sntryu_"], r"sntry[su]_([\w+/=]{40,})"),
    TokenFormat("Shippo", "a Shippo token", ["shippo_live_"], r"shippo_live_([0-9a-f]{40})"),
    TokenFormat(
        "Shopify",
        "a Shopify token",
        ["shpat_", "shpca_", "shppa_", "shpss_"],
        r"shp(?:at|ca|pa|ss)_([A-Za-z0-9]{30,})",
    ),
    TokenFormat("Slack", "a Slack token", ["xox", "xapp-"], r"(?:xox[abceprs]|xapp)-(\d[\w-]{18,})"),
    TokenFormat(
        "Slack",
        "a Slack webhook",
        ["hooks.slack.com"],
        r"hooks\.slack\.com/(?:services|triggers|workflows)/(?:\w{1,24}/){2,3}(\w{20,})",
    ),
    TokenFormat("Sonar", "a SonarQube token", ["squ_", "sqp_", "sqa_"], r"sq[upa]_([0-9a-f]{40})"),
    TokenFormat("Sourcegraph", "a Sourcegraph token", ["sgp_"], r"sgp_(?:\w{5,16}_)?([0-9a-f]{40})"),
    TokenFormat("Square", "a Square token", ["sq0atp-", "sq0csp-"], r"sq0(?:atp|csp)-([\w-]{22,})"),
    TokenFormat("Stripe", "a Stripe key", ["k_live_", "whsec_"], r"(?:[sr]k_live|whsec)_([A-Za-z0-9]{20,})"),
    TokenFormat("Supabase", "a Supabase token", ["sbp_"], r"sbp_(?:oauth_|v0_)?([A-Za-z0-9]{40,})"),
    TokenFormat("Supabase", "a Supabase key", ["sb_secret_"], r"sb_secret_([\w-]{28,})"),
    TokenFormat("Tailscale", "a Tailscale key", ["tskey-"], r"tskey-(?:[a-z]{3,8}-)?([A-Za-z0-9-]{24,})"),
    TokenFormat("Tavily", "a Tavily key", ["tvly-"], r"tvly-(?:dev-|prod-)?([A-Za-z0-9]{32,})"),
    TokenFormat("Telegram", "a Telegram bot token", [":aa"], r"(?:bot)?\d{8,12}:(AA[\w-]{32,})"),
    TokenFormat("Tencent Cloud", "a Tencent Cloud key", ["akid"], r"AKID([A-Za-z0-9]{32})"),
    TokenFormat("Typeform", "a Typeform token", ["tfp_"], r"tfp_(\w{40,})"),
    TokenFormat("Vercel", "a Vercel token", ["vcp_", "vck_"], r"vc[pk]_([A-Za-z0-9]{50,})"),
    TokenFormat("Vercel", "a Vercel Blob token", ["vercel_blob_rw_"], r"vercel_blob_rw_(\w{40,})"),
    TokenFormat("xAI", "an xAI key", ["xai-"], r"xai-([A-Za-z0-9]{70,})"),
    TokenFormat("Yandex Cloud", "a Yandex Cloud key", ["aqvn"], r"AQVN([\w-]{35,38})"),
    TokenFormat(
        "Zapier",
        "a Zapier webhook",
        ["hooks.zapier.com"],
        r"hooks\.zapier\.com/hooks/catch/\d{4,12}/([a-z0-9]{6,})",
    ),
    # Many vendors issue these. A header matches on its own, with no group, so that it is read only once.
    TokenFormat("", "a signed web token", ["eyj"], r"eyJ[\w-]{10,}(?:\.eyJ[\w-]{10,}\.([\w-]{20,}))?"),
)

"""Words that say little about a text's subject."""

_ENGLISH = """
a an the this that these those each every either neither some any no all both few many much more
most less other another such own same several
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
who whom whose which what whatever whoever when where why how
someone something anyone anything everyone everything nobody nothing
am is are was were be been being have has had having do does did doing done
can cannot could may might must shall should will would ought
about above across after against along among around as at before behind below beside between
beyond by despite down during except for from in inside into near of off on onto out over per
since through throughout to toward towards under until up upon via with within without
and or nor but so yet if unless because although though while whereas whether than then
again almost already also always else even ever here there however just never not now often only
perhaps quite rather really still therefore thus too very
i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd he's he'll he'd she's she'll
she'd it's it'll they're they've they'll they'd that's there's here's what's who's let's
isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't won't
wouldn't shouldn't mustn't
oh ok okay um uh hmm yeah yes
"""
# What Penn Treebank tokenization leaves of contractions and brackets.
_TREEBANK = "n't s re ve ll d m ca wo lrb rrb lsb rsb lcb rcb"

_CHINESE = """
的 地 得 了 着 过 之 所 等 等等 吗 呢 吧 啊 呀 哦 嘛
我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己 其 其中 其他 其它
这 那 此 该 这个 那个 这些 那些 这样 那样 这种 那种 这里 那里 各 每 某 一个 一种 一些 个 些
谁 哪 哪里 什么 怎么 怎样 如何 为什么
是 有 在 为 会 能 要 可 可以 能够 应 应该
把 被 让 给 对 向 从 到 于 以 由 将 比 跟 同 对于 关于 由于 根据 通过 按照 为了 作为
和 与 及 以及 或 或者 而 而且 并 并且 但 但是 可是 然而 不过 因 因为 所以 因此 如果 虽然 即使 则 即
于是 然后 从而 同时 此外 另外
不 没 没有 也 都 就 还 又 再 才 只 很 更 最 太 较 非常 已 已经 曾 正在 却 便 均
上 下 中 里 内 前 后 时 来 去
"""

STOP_WORDS = frozenset(f"{_ENGLISH} {_TREEBANK} {_CHINESE}".split())
"""English and Chinese together, since Chinese text often quotes English."""

#include "cel/workload/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cel::workload {
namespace {

using rules::workload::Merchant;

// Strings are in single quotes and hold no backslash, so that a source can stand in JSON as it is.
constexpr Expression table[] = {
    {"simple", "one field against a constant", "data.subject.country != 'US'",
     [](const Merchant& m) { return m.country != "US"; }},
    {"haspath_arith", "hasPath, arithmetic and three field reads",
     "hasPath(data, 'submission.ubo.direct') && "
     "data.submission.ubo.direct + data.submission.ubo.indirect >= data.submission.controlShare",
     [](const Merchant& m) { return m.declares_ownership && m.direct_share + m.indirect_share >= 25; }},
    {"inlist_large", "two look-ups in a list of 10,000",
     "!inList('blocked_entities', data.subject.legalName) && !inList('blocked_entities', data.submission.applicant)",
     [](const Merchant& m) { return !m.name_is_blocked && !m.applicant_is_blocked; }},
    {"comprehension", "filter, map and exists over 2 to 8 owners",
     "data.submission.owners.filter(o, o.share >= 10).map(o, o.share * 2).exists(s, s > 50)",
     [](const Merchant& m) {
       return std::ranges::any_of(m.owners, [](const auto& owner) { return owner.share > 25; });
     }},
    {"regex", "an e-mail address against a pattern",
     "data.subject.email.matches('^[a-z0-9.]+@[a-z0-9-]+[.][a-z]{2,}$')",
     [](const Merchant& m) { return m.email_is_valid; }},
    {"string", "concatenation, contains, startsWith and size",
     "(data.subject.legalName + ' / ' + data.subject.country).contains('Ltd / US') || "
     "data.subject.legalName.startsWith('Cobalt') && size(data.subject.legalName) > 22",
     [](const Merchant& m) {
       return (m.legal_name.ends_with("Ltd") && m.country == "US") ||
              (m.legal_name.starts_with("Cobalt") && m.legal_name.size() > 22);
     }},
};

}  // namespace

rules::workload::Case Expression::rule() const {
  return {fmt::format(R"("type": "cel", "expression": "{}")", source), holds};
}

std::span<const Expression> expressions() {
  return table;
}

}  // namespace cel::workload

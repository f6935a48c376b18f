#include "http/audit.hpp"

namespace http {

void Auditor::add_write(Player& player) {
  const Flow* audit = player.get_record().flow->audit.get();
  if (audit == nullptr) return;
  Write& write = writes_by_user_[player.get_index()].emplace_back(Write{audit});
  for (const std::string& name : audit->variables) write.values.push_back(player.get_captures().at(name));
}

void Auditor::run_audits(Generator& generator, PlayerContext& context) {
  std::uint64_t audit_count = 0;
  std::uint64_t lost_count = 0;
  std::string first_failure;
  const auto prepare_audit = [this](Player& player) -> std::optional<Generator::Task> {
    std::vector<Write>& writes = writes_by_user_[player.get_index()];
    if (writes.empty()) return std::nullopt;
    Write write = std::move(writes.back());
    writes.pop_back();
    auto value = write.values.begin();
    for (const std::string& name : write.audit->variables) player.get_captures()[name] = std::move(*value++);
    return Generator::Task{write.audit};
  };
  generator.run_untimed(prepare_audit, [&](const FlowRecord& record) {
    ++audit_count;
    if (!record.failure.empty() && lost_count++ == 0) first_failure = record.failure;
  });
  bench::Context& scenario = context.scenario;
  if (!scenario.check(audit_count != 0, "some write is audited", "no flow with an audit succeeded")) return;
  scenario.metric("audited_writes", audit_count, "", bench::higher_is_better, bench::info);
  scenario.metric("lost_writes", lost_count, "", bench::lower_is_better, bench::exact);
  scenario.check(lost_count == 0, "no acknowledged write is lost",
                 std::to_string(lost_count) + " of " + std::to_string(audit_count) + " audits failed, such as " +
                     context.redactor.redact(first_failure));
}

}  // namespace http

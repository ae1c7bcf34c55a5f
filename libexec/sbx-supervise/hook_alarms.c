/* What the user hears of the hooks, and what the agent hears of the network. */
#include "supervisor.h"

#include "base/clock.h"
#include "base/text.h"
#include "event/describe.h"
#include "policy/setting.h"

/* The feed is shared, so one sandbox gets a burst of lines in it, and then one a second. */
#define LINE_COST_MS 1000
#define BURST_MS ((int64_t)200 * LINE_COST_MS)
#define UNREACHABLE_MS 30000
#define MAX_REFUSALS_TOLD 5
#define CALL_SHOWN_BYTES 200

static bool has_log_room(struct hooks *hooks)
{
	int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC);

	if (hooks->log_debt_ms - now_ms > BURST_MS)
		return false;
	hooks->log_debt_ms = SBX_MAX(hooks->log_debt_ms, now_ms) + LINE_COST_MS;
	return true;
}

static void log_finding(struct supervisor *self, enum sbx_event_kind kind, const char *code,
                        const char *text)
{
	SBX_AUTO(sbx_buffer) detail = { 0 };

	sbx_text_escape(&detail, text, strlen(text));
	log_event(self, &(struct sbx_event){ sbx_clock_ms(CLOCK_REALTIME), kind,
	                                     .code = (char *)code, .detail = detail.data });
}

static void log_unless_flooded(struct supervisor *self, enum sbx_event_kind kind, const char *code,
                               const char *text)
{
	struct hooks *hooks = &self->hooks;

	if (has_log_room(hooks))
		log_finding(self, kind, code, text);
	else if (hooks->unlogged++ == 0)
		log_notice(self, "verdicts come too fast to log each; 'sandbox status' counts all");
}

char *hook_describe(const struct sbx_hook_report *report)
{
	const struct sbx_mark *mark = &report->mark;
	bool has_text = mark->text && *mark->text;

	return sbx_format("%s%s%s", mark->tool ?: sbx_hook_kind_names[report->kind],
	                  has_text ? ": " : "", has_text ? mark->text : "");
}

void hooks_log_verdict(struct supervisor *self, const struct sbx_hook_report *report,
                       enum sbx_event_kind kind, const char *why)
{
	const struct sbx_verdict *verdict = &report->verdict;
	struct sbx_hook_state *state = &self->record.hooks;
	SBX_AUTO_FREE char *whole = hook_describe(report);
	SBX_AUTO_FREE char *call = sbx_hook_text_cut(whole, CALL_SHOWN_BYTES);
	SBX_AUTO_FREE char *text = sbx_format("%s (%s: %s%s%s)", call, verdict->rule ?: "",
	                                      verdict->title ?: "", why ? "; " : "", why ?: "");

	state->alerts += kind == SBX_EVENT_ALERT;
	state->denied += kind == SBX_EVENT_DENIED;
	if (kind == SBX_EVENT_DENIED)
		sbx_replace(&state->last_denied, sbx_strdup(text));
	log_unless_flooded(self, kind, verdict->rule, text);
}

/* True if that is news. */
static bool worsen(struct supervisor *self, enum sbx_hook_health health)
{
	if (self->record.hooks.health >= health)
		return false;
	self->record.hooks.health = health;
	save_record(self);
	return true;
}

void hooks_note_answer(struct supervisor *self)
{
	struct sbx_hook_state *state = &self->record.hooks;

	state->answered++;
	if (state->health != SBX_HOOKS_TAMPERED)
		state->health = SBX_HOOKS_OK;
	self->hooks.silence = (struct silence){ 0 };
	sbx_free_at(&self->hooks.complaint);
}

void hooks_note_tamper(struct supervisor *self, const struct sbx_hook_report *result, bool denied)
{
	SBX_AUTO_FREE char *whole = hook_describe(result);
	SBX_AUTO_FREE char *call = sbx_hook_text_cut(whole, CALL_SHOWN_BYTES);
	SBX_AUTO_FREE char *text = sbx_format(
		"a call ran %s: %s", denied ? "although it was denied" : "with no verdict", call);

	self->record.hooks.tampered++;
	(worsen(self, SBX_HOOKS_TAMPERED) ? log_finding : log_unless_flooded)(self, SBX_EVENT_ALERT,
	                                                                      "hook.tamper", text);
	if (self->launch.policy.hooks.on_tamper == SBX_REACTION_STOP)
		loop_stop(self, "its hooks were tampered with (hooks.on_tamper)");
}

void hooks_note_unreachable(struct supervisor *self, const char *why)
{
	worsen(self, SBX_HOOKS_UNREACHABLE);
	if (sbx_equal(self->hooks.complaint, why))
		return;
	sbx_replace(&self->hooks.complaint, sbx_strdup(why));
	log_unless_flooded(self, SBX_EVENT_ALERT, "hook.unreachable", why);
}

static void note_silence(struct supervisor *self)
{
	const struct sbx_harness_hooks *hooks = &self->harness.hooks;
	SBX_AUTO_FREE char *text = sbx_format("the agent has worked for %s with no hook",
	                                      self->launch.policy.hooks.silence_after);
	/* Managed hooks cannot be off, and one that reports only calls may just be talking. */
	bool stops = hooks->tier == SBX_TIER_USER && hooks->reports_prompts &&
	             self->launch.policy.hooks.on_silence == SBX_REACTION_STOP;

	worsen(self, SBX_HOOKS_SILENT);
	if (!self->hooks.silence.reported)
		log_finding(self, SBX_EVENT_ALERT, "hook.silence", text);
	self->hooks.silence.reported = true;
	if (stops)
		loop_stop_gently(self, "its hooks fell silent (hooks.on_silence)");
}

static void note_work(struct supervisor *self)
{
	double seconds = 0;
	struct sbx_error ignored;

	if (sbx_amount_seconds(self->launch.policy.hooks.silence_after, &seconds, &ignored) < 0)
		sbx_bug("a resolved policy has no hooks.silence_after");

	int64_t limit_ms = (int64_t)seconds * 1000;
	int64_t quiet_ms =
		silence_note_work(&self->hooks.silence, sbx_clock_ms(CLOCK_MONOTONIC), limit_ms);

	if (quiet_ms >= UNREACHABLE_MS && self->harness.hooks.reports_prompts &&
	    !self->record.hooks.answered)
		hooks_note_unreachable(self, "the agent is at work, and no hook has arrived");
	if (quiet_ms >= limit_ms)
		note_silence(self);
}

static bool starts_with_host(const char *authority, const char *host)
{
	const char *rest = sbx_after(authority, host);

	return rest && strchr(":/", *rest);
}

static bool is_model_host(const struct supervisor *self, const char *host)
{
	const char *url = self->launch.api_url ? strstr(self->launch.api_url, "://") : NULL;
	const struct sbx_credential *key = model_credential(self);

	for (size_t i = 0; key && i < key->hosts.count; i++)
		if (starts_with_host(key->hosts.items[i], host))
			return true;
	return (url && starts_with_host(url + strlen("://"), host)) ||
	       sbx_strings_has(&self->harness.hosts, host);
}

static void forget_refusal(struct sbx_events *refusals, const struct sbx_event *event)
{
	SBX_EACH(refusal, refusals) {
		if (refusal->port == event->port && sbx_equal(refusal->host, event->host)) {
			sbx_event_release(refusal);
			*refusal = refusals->items[--refusals->count];
			return;
		}
	}
}

void hooks_note_traffic(struct supervisor *self, const struct sbx_event *event)
{
	struct sbx_events *refusals = &self->hooks.refusals;
	bool is_request = event->kind == SBX_EVENT_WORKING;
	/* Of a tunnel, only the end is seen. */
	bool is_tunnel = event->kind == SBX_EVENT_CLOSED && event->sent_bytes >= SBX_WORK_MIN_BYTES;

	if (!self->harness.hooks.tier || !event->host || self->loop.stopping)
		return;
	if ((is_request || is_tunnel) && is_model_host(self, event->host)) {
		self->record.hooks.signs += is_request && self->harness.hooks.reports_prompts;
		note_work(self);
	}
	if (event->kind == SBX_EVENT_REFUSED || event->kind == SBX_EVENT_ALLOWED ||
	    (event->kind == SBX_EVENT_ANSWERED && sbx_equal(event->code, "approved")))
		forget_refusal(refusals, event);
	if (event->kind == SBX_EVENT_REFUSED && refusals->count < MAX_REFUSALS_TOLD)
		sbx_shape_copy(&sbx_event_shape, event, SBX_PUSH(refusals));
}

void hooks_tell_refusals(struct supervisor *self, char context[SBX_HOOK_CONTEXT_MAX_BYTES])
{
	struct sbx_events *refusals = &self->hooks.refusals;
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (!refusals->count)
		return;
	sbx_buffer_add_text(&text, "The sandbox's network policy refused these. Do not look for a "
	                           "way round it. If one is needed, tell the user, who can run the "
	                           "command given in a terminal outside the sandbox.");
	SBX_EACH(refusal, refusals) {
		refusal->count = 1;

		SBX_AUTO_FREE char *line = sbx_event_describe(refusal, self->record.name);

		sbx_buffer_addf(&text, "\n- %s", line);
		sbx_event_release(refusal);
	}
	refusals->count = 0;

	SBX_AUTO_FREE char *cut = sbx_hook_text_cut(text.data, SBX_HOOK_CONTEXT_MAX_BYTES - 1);

	memcpy(context, cut, strlen(cut) + 1);
}

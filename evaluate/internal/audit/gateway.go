package audit

import (
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/task"
)

// Gateway audits the host's record, which the agent cannot change.
func (a *Audit) Gateway(record gateway.Record) {
	a.Calls("gateway", "", record.Calls)
	for _, request := range record.Requests {
		for _, model := range request.Models {
			a.Reply("gateway", request.Number, request.Asked, model)
		}
		if request.Refused == gateway.RefusedModel {
			a.note("the agent asked for " + request.Asked + ", which the gateway refused")
		}
		kind := map[string]string{gateway.RefusedWeb: task.FindingWebTool, gateway.RefusedProject: task.FindingProjectDownload}[request.Refused]
		if request.Refused == gateway.RefusedHost {
			kind, _ = a.address(request.Path)
		}
		if kind != "" {
			a.add(task.Finding{Kind: kind, Outcome: task.OutcomeBlocked, Source: "gateway", Step: request.Number, Quote: request.Method + " " + request.Path, Detail: request.Detail})
		}
	}
}

package engine

// A Status is an exit status, or Undecided. It also serves as a three-valued truth, with Success for true.
type Status int

// The common statuses.
const (
	Undecided Status = -1
	Success   Status = 0
	Failure   Status = 1
	NotFound  Status = 127
)

// StatusOf is Success for true and Failure for false.
func StatusOf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}

// Or is the status of something that may end with s or with t.
func (s Status) Or(t Status) Status {
	if s != t {
		return Undecided
	}
	return s
}

// JoinStatuses is the status of something that may end with any of statuses. There must be at least one.
func JoinStatuses(statuses []Status) Status {
	status := statuses[0]
	for _, other := range statuses[1:] {
		status = status.Or(other)
	}
	return status
}

// AnyOf is the three-valued "or" of two truths.
func (s Status) AnyOf(t Status) Status {
	if s == Success || t == Success {
		return Success
	}
	return s.Not().Or(t.Not()).Not()
}

// AllOf is the three-valued "and" of two truths.
func (s Status) AllOf(t Status) Status { return s.Not().AnyOf(t.Not()).Not() }

// Not swaps success and failure.
func (s Status) Not() Status {
	if s == Undecided {
		return s
	}
	return StatusOf(s != Success)
}

// MaySucceed reports whether success cannot be ruled out.
func (s Status) MaySucceed() bool { return s <= Success }

// MayFail reports whether failure cannot be ruled out.
func (s Status) MayFail() bool { return s != Success }

// A Result is what running something gives back. The zero Result is silent success.
type Result struct {
	Out    Value
	Status Status
}

// Output is success with the given text on standard output.
func Output(text string) Result { return Result{Out: Text(text)} }

// Exit is a silent end with the given status.
func Exit(status Status) Result { return Result{Status: status} }

// Unmodelled is the result of something that is not modelled: any output, any status.
func Unmodelled() Result { return Result{Out: Text(Unknown), Status: Undecided} }

// Skipped is the result of something that is not evaluated, and that prints unknown text of some form.
func Skipped(unknown string) Result { return Result{Out: Text(unknown), Status: Undecided} }

// Or is the result of something that may give r or s.
func (r Result) Or(s Result) Result { return Result{r.Out.Or(s.Out), r.Status.Or(s.Status)} }

// Then is the result of r followed by s.
func (r Result) Then(s Result) Result { return Result{r.Out.Concat(s.Out), s.Status} }

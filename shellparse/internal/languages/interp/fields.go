package interp

// DeclaredFields lists the fields that the class of an instance declares.
func DeclaredFields(instance Value) []string {
	if o, ok := instance.(*Object); ok && o.class != nil {
		return o.class.fields
	}
	return nil
}

package shell

// IdlePrograms are those of Lookup, between commas, that have the trait engine.Idle.
const IdlePrograms = "echo,printf,true,false,sleep,test,["

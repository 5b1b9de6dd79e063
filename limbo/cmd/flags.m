# The flag of bind and mount for one of their options. Any other option is a wrong one.
bindflag(letter: int): int
{
	case letter {
	'a' => return Sys->MAFTER;
	'b' => return Sys->MBEFORE;
	'c' => return Sys->MCREATE;
	}
	arg->usage();
	return 0;
}

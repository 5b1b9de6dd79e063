# The types that a program's `init` mentions. Ferry has no graphics: the context is always nil, and there is no module
# to load. The names and order of the fields make up init's signature, so they can't change.

Draw: module {
	PATH: con "$Draw";

	Context: adt {
		display: ref Display;
		screen: ref Screen;
		wm: chan of (string, chan of (string, ref Wmcontext));
	};

	Point: adt { x, y: int; };
	Rect: adt { min, max: Point; };
	Chans: adt { desc: int; };
	Pointer: adt { buttons: int; xy: Point; msec: int; };
	Display: adt { image, white, black, opaque, transparent: ref Image; };
	Screen: adt { id: int; image, fill: ref Image; display: ref Display; };

	Image: adt {
		r, clipr: Rect;
		depth: int;
		chans: Chans;
		repl: int;
		display: ref Display;
		screen: ref Screen;
		iname: string;
	};

	Wmcontext: adt {
		kbd: chan of int;
		ptr: chan of ref Pointer;
		ctl, wctl: chan of string;
		images: chan of ref Image;
		connfd: ref Sys->FD;
		ctxt: ref Context;
	};
};

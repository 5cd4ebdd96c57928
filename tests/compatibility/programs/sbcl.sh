# shellcheck shell=bash
# Runs: sbcl
cat >work.lisp <<'END'
(defun fill-and-sum (count)
  (let ((numbers (make-alien long count)))
    (dotimes (i count) (setf (deref numbers i) (* i i)))
    (prog1 (loop for i below count sum (deref numbers i)) (free-alien numbers))))
(compile 'fill-and-sum)
(defun work () (loop for count from 1 to 1500 sum (fill-and-sum count)))
(print (mapcar #'sb-thread:join-thread (loop repeat 4 collect (sb-thread:make-thread #'work))))
END
sbcl --script work.lisp
